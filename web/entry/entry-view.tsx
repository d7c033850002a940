import { type ReactNode, useState } from 'react';
import { type ResultOf, useOperation } from '../data/api.js';
import { Marks } from '../parts/bits.js';
import { Loaded, Notice } from '../parts/states.js';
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
              anchor={anchor}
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
