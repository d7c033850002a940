import { type RefObject, useEffect, useEffectEvent, useLayoutEffect } from 'react';

/** Where a person was at one step of the history. The browser keeps that only for a page that scrolls as a whole. */
interface Visit {
  top: number;
  /** The link by which they left. */
  href?: string | null;
}

const visits = new Map<number, Visit>();
let hasReturned = false;

/** Whether Back or Forward led here, so that scroll and focus are to stay as they were left. */
export function isReturn(): boolean {
  return hasReturned;
}

/** Starts each new address at the top, and puts an earlier one back as it was. */
export function useVisits(main: RefObject<HTMLElement | null>, address: string): void {
  useLayoutEffect(() => {
    const element = main.current;
    if (!element) return;
    if (typeof history.state !== 'number') history.replaceState(Math.random(), '');
    hasReturned = visits.has(history.state);
    const visit = visits.get(history.state) ?? { top: 0 };
    visits.set(history.state, visit);
    element.scrollTo(0, visit.top);
    if (visit.href)
      element.querySelector<HTMLElement>(`a[href="${CSS.escape(visit.href)}"]`)?.focus({ preventScroll: true });

    const stop = new AbortController();
    const onScroll = (): void => {
      visit.top = element.scrollTop;
    };
    const onClick = (event: MouseEvent): void => {
      onScroll();
      visit.href = hrefOf(event);
    };
    element.addEventListener('scroll', onScroll, { signal: stop.signal });
    element.addEventListener('click', onClick, { signal: stop.signal });
    return () => stop.abort();
  }, [main, address]);
}

/** Brings the element that an anchor names into view, also when its link is followed a second time. */
export function useAnchor(anchor: string | undefined, find: (anchor: string) => HTMLElement | undefined): void {
  const reveal = useEffectEvent(() => {
    const found = anchor ? find(anchor) : undefined;
    // The keyboard goes on from there. A link can take the focus as it is.
    if (!found?.hasAttribute('href')) found?.setAttribute('tabindex', '-1');
    found?.focus({ preventScroll: true });
    found?.scrollIntoView();
  });
  useEffect(() => {
    if (!anchor) return;
    if (!hasReturned) reveal();
    const onClick = (event: MouseEvent): void => {
      if (hrefOf(event) === location.hash) setTimeout(reveal);
    };
    addEventListener('click', onClick);
    return () => removeEventListener('click', onClick);
  }, [anchor]);
}

function hrefOf({ target }: MouseEvent): string | null | undefined {
  return target instanceof Element ? target.closest('a')?.getAttribute('href') : undefined;
}
