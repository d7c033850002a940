import { useSyncExternalStore } from 'react';

/**
 * The route is kept in the URL fragment, as in `#entry?path=shop/main/orders`, so it can't collide with an API route.
 */
export interface Route {
  view: string;
  params: URLSearchParams;
}

export function hrefTo(view: string, params: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) if (value) query.append(key, value);
  if (query.size === 0) return `#${view}`;
  return `#${view}?${String(query).replaceAll('%2F', '/')}`;
}

export function entryHref(path: string, at?: string): string {
  return hrefTo('entry', { path, at });
}

/** Navigates without adding an entry to the browser's history. */
export function replaceRoute(href: string): void {
  location.replace(href);
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [view, ...query] = hash.slice(1).split('?');
  return { view: view || 'search', params: new URLSearchParams(query.join('?')) };
}
