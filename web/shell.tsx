import { lazy, type ReactNode, useEffect, useRef, useState } from 'react';
import { switchToken, token } from './data/api.js';
import { useLiveUpdates } from './data/live.js';
import { type Route, useRoute } from './data/route.js';
import { useVisits } from './data/visits.js';
import { EntryView } from './entry/entry-view.js';
import { OnDemand } from './parts/states.js';
import { AskView } from './views/ask.js';
import { HealthView } from './views/health.js';
import { SearchView } from './views/search.js';
import { TokenPrompt } from './views/token-prompt.js';
import { Tree } from './views/tree.js';

const QueryView = lazy(() => import('./query/query-view.js'));
const TITLES: Record<string, string> = { search: 'Search', ask: 'Ask', query: 'Query', health: 'Health' };

export function Shell(): ReactNode {
  const fault = useLiveUpdates();
  const route = useRoute();
  const path = route.view === 'entry' ? (route.params.get('path') ?? '') : undefined;
  const place = path ?? TITLES[route.view] ?? 'Not found';
  const [treeOpenAt, setTreeOpenAt] = useState<string>();
  const main = useRef<HTMLElement>(null);
  useVisits(main, `${route.view}?${route.params}`);

  useEffect(() => {
    document.title = `${place} · Pinax`;
    setTreeOpenAt(undefined);
    // Whoever walks the tree stays in it, and a view may have taken the focus itself.
    if (!document.activeElement?.closest('main, .tree')) main.current?.focus();
  }, [place]);
  useEffect(() => {
    addEventListener('keydown', searchOnSlash);
    return () => removeEventListener('keydown', searchOnSlash);
  }, []);

  if (fault?.code === 'unauthorized') return <TokenPrompt />;
  const isTreeOpen = treeOpenAt === place;
  return (
    <div className="shell" data-tree-open={isTreeOpen}>
      <header>
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <a className="brand" href="#search">
          Pinax
        </a>
        <nav aria-label="Views">
          <button
            type="button"
            className="browse"
            aria-expanded={isTreeOpen}
            onClick={() => setTreeOpenAt(isTreeOpen ? undefined : place)}
          >
            Browse
          </button>
          {Object.entries(TITLES).map(([view, title]) => (
            <a
              key={view}
              href={`#${view}`}
              aria-current={view === route.view ? 'page' : undefined}
              onClick={() => setTreeOpenAt(undefined)}
            >
              {title}
            </a>
          ))}
        </nav>
        {token && (
          <button type="button" onClick={() => switchToken()}>
            Sign out
          </button>
        )}
        {fault && (
          <p className="banner" role="alert">
            {fault.code === 'forbidden'
              ? `${fault.message} ${fault.hint ?? ''}`
              : 'Disconnected, so this may be out of date. Check that pinax serve is running; the page reconnects by itself.'}
          </p>
        )}
      </header>
      <Tree current={path} onChoose={() => setTreeOpenAt(undefined)} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <main ref={main} tabIndex={0}>
        <OnDemand key={place}>
          <View {...route} />
        </OnDemand>
      </main>
    </div>
  );
}

function View({ view, params }: Route): ReactNode {
  if (view === 'search') return <SearchView params={params} />;
  if (view === 'entry') return <EntryView path={params.get('path') ?? ''} anchor={params.get('at') ?? undefined} />;
  if (view === 'ask') return <AskView />;
  if (view === 'query') return <QueryView params={params} />;
  if (view === 'health') return <HealthView />;
  return (
    <>
      <h1>There is no such view</h1>
      <a href="#search">Go to search</a>
    </>
  );
}

function searchOnSlash(event: KeyboardEvent): void {
  const [target] = event.composedPath();
  const isTyping =
    target instanceof HTMLElement && (target.isContentEditable || target.matches('input, textarea, select'));
  if (event.key !== '/' || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const box = document.querySelector<HTMLInputElement>('input[type=search]');
  if (box) box.select();
  else location.hash = '#search';
}
