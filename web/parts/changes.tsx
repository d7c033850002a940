import type { ReactNode } from 'react';
import { type ResultOf, usePages } from '../data/api.js';
import { KIND_DISPLAY } from '../kinds.js';
import { Ago, Badge, EntryLink, List } from './components.js';
import { Loaded, ShowMore } from './states.js';

type Change = ResultOf<'get_changes'>['changes'][number];
const TONES = { added: 'good', modified: 'warn', deleted: 'bad' } as const;

/** The change log of one entry, or of the whole catalog if no path is given. */
export function Changes({ path }: { path?: string }): ReactNode {
  const query = usePages('get_changes', path ? { path, limit: 10 } : { limit: 15 });
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          <List
            empty="Nothing has changed yet."
            items={pages
              .flatMap(({ changes }) => changes)
              .map((change) => <ChangeLine key={change.seq} change={change} showsPath={!path} />)}
          />
          <ShowMore query={query} />
        </>
      )}
    </Loaded>
  );
}

function ChangeLine({
  change: { at, path, kind, change, details, affects },
  showsPath,
}: {
  change: Change;
  showsPath: boolean;
}): ReactNode {
  const mayBreakDependents = change === 'deleted' || (change === 'modified' && KIND_DISPLAY[kind].changesCanBreak);
  return (
    <>
      <Badge tone={TONES[change]}>{change}</Badge>{' '}
      {showsPath && (change === 'deleted' ? path : <EntryLink path={path} />)}{' '}
      <span className="muted">
        <Ago at={at} />
      </span>
      <List
        className="details"
        items={[
          ...details.map(
            ({ column, change, from, to }) => `${change} ${column} ${[from, to].filter(Boolean).join(' → ')}`,
          ),
          ...(mayBreakDependents ? affects : []).map(({ path, lines }) => (
            <span key={path}>
              affects <EntryLink path={path} line={lines[0]} />
            </span>
          )),
        ]}
      />
    </>
  );
}
