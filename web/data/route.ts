import { useSyncExternalStore } from 'react';

/** It lives in the fragment, as in `#entry?path=shop/main/orders`, so that no route of the API is in its way. */
export interface Route {
  view: string;
  params: URLSearchParams;
}

export function hrefTo(view: string, params: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#${view}${query.size > 0 ? `?${String(query).replaceAll('%2F', '/')}` : ''}`;
}

export function entryHref(path: string, at?: string): string {
  return hrefTo('entry', { path, at });
}

/** Without a new step in the history. */
export function replaceRoute(href: string): void {
  location.replace(href);
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const [view, ...query] = useSyncExternalStore(subscribe, () => location.hash)
    .slice(1)
    .split('?');
  return { view: view || 'search', params: new URLSearchParams(query.join('?')) };
}
