import { type ReactNode, useState } from 'react';
import { nameOf } from '../../src/model/paths.js';
import { anchorKey } from '../../src/model/references.js';
import { type ResultOf, useOperation } from '../data/api.js';
import { hrefTo } from '../data/route.js';
import { Marks } from '../parts/bits.js';
import { hasCode, Loaded, Notice } from '../parts/states.js';
import { DocumentBody } from './document.js';
import { Neighbourhood } from './neighbourhood.js';
import { TableBody } from './table.js';
import { ToolBody } from './tool.js';

export type Entry = ResultOf<'get_document'>;

/** Rendering more than this at once would freeze the page for a moment. */
const FIRST_CHARS = 100_000;
const MOST_CHARS = 1_000_000;

export function EntryView({ path, anchor }: { path: string; anchor?: string }): ReactNode {
  const [maxChars, setMaxChars] = useState(FIRST_CHARS);
  const include = ['metadata', 'headings', 'body', 'columns', 'indexes', 'targets'] as const;
  const query = useOperation('get_document', { path, include: [...include], max_chars: maxChars });
  const { next_offset: cut, headings = [] } = query.data ?? {};
  const isBeforeCut = (name: string): boolean =>
    cut === undefined || headings.some((heading) => heading.anchor === anchorKey(name) && heading.offset < cut);
  const awaitsAnchor = anchor !== undefined && !isBeforeCut(anchor);
  if (awaitsAnchor && maxChars < MOST_CHARS) setMaxChars(MOST_CHARS);
  if (hasCode(query.error, 'not_found', 'ambiguous', 'invalid_input')) return <NoEntry path={path} />;
  return (
    <Loaded query={query}>
      {(entry) => (
        <article>
          <div className="path">{entry.path}</div>
          <h1>
            {entry.title} <Marks entry={entry} />
          </h1>
          {entry.description && <p className="description">{entry.description}</p>}
          <Notice>{entry.notice}</Notice>
          {entry.parse_errors.map(({ line, message }) => (
            <Notice key={`${line} ${message}`}>{line ? `Line ${line}: ${message}` : message}</Notice>
          ))}
          {entry.kind === 'document' && (
            <DocumentBody
              entry={entry}
              anchor={query.isPlaceholderData && awaitsAnchor ? undefined : anchor}
              showMore={maxChars < MOST_CHARS ? () => setMaxChars(MOST_CHARS) : undefined}
            />
          )}
          {entry.kind === 'table' && <TableBody entry={entry} anchor={anchor} />}
          {entry.kind === 'tool' && <ToolBody entry={entry} />}
          <Neighbourhood path={entry.path} />
        </article>
      )}
    </Loaded>
  );
}

function NoEntry({ path }: { path: string }): ReactNode {
  return (
    <>
      <div className="path">{path}</div>
      <h1>The catalog has no entry at this path</h1>
      <p>
        It may have moved, or not be scanned yet. <a href={hrefTo('search', { q: nameOf(path) })}>Search for it</a>
      </p>
    </>
  );
}
