import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { nameOf } from '../../src/model/paths.js';
import { type ResultOf, useOperation, usePages } from '../data/api.js';
import { entryHref } from '../data/route.js';
import { KIND_DISPLAY } from '../kinds.js';
import { Loaded, ShowMore } from '../parts/states.js';

const PAGE_SIZE = 200;

type Listing = ResultOf<'browse'>;

/** The tree of sources. A folder is fetched when it is opened, one page at a time. */
export function Tree({ current, onChoose }: { current?: string; onChoose(): void }): ReactNode {
  return (
    <nav
      className="tree"
      aria-label="Sources"
      onKeyDown={navigateByArrows}
      onClick={({ target }) => (target as Element).closest('a') && onChoose()}
    >
      <Contents path="" current={current} />
    </nav>
  );
}

/** Up and Down move between lines. Right opens a folder, and Left closes it or moves to the parent folder. */
function navigateByArrows(event: KeyboardEvent<HTMLElement>): void {
  if (!event.key.startsWith('Arrow') || event.altKey || event.metaKey) return;
  event.preventDefault();
  const line = event.target as HTMLElement;
  const lines = [...event.currentTarget.querySelectorAll<HTMLElement>('a, button')];
  const opensFolder = event.key === 'ArrowRight' && line.ariaExpanded === 'false';
  const closesFolder = event.key === 'ArrowLeft' && line.ariaExpanded === 'true';
  if (opensFolder || closesFolder) line.click();
  else if (event.key === 'ArrowLeft') line.closest('ul')?.closest('li')?.querySelector('button')?.focus();
  else lines[lines.indexOf(line) + (event.key === 'ArrowUp' ? -1 : 1)]?.focus();
}

function Contents({ path, current }: { path: string; current?: string }): ReactNode {
  const query = usePages('browse', { path, limit: PAGE_SIZE });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const folders = pages.flatMap((page) => page.folders);
        const entries = pages.flatMap((page) => page.entries);
        if (folders.length + entries.length === 0) return <p className="muted">Nothing is cataloged yet.</p>;
        const isListed =
          entries.some(({ path }) => path === current) || folders.some(({ path }) => current?.startsWith(path));
        return (
          <>
            <ul>
              {folders.map((folder) => (
                <Folder
                  key={folder.path}
                  folder={folder}
                  current={current}
                  isOnlyChild={folders.length + entries.length === 1}
                />
              ))}
              {entries.map((entry) => (
                <Leaf key={entry.path} entry={entry} isCurrent={entry.path === current} />
              ))}
            </ul>
            <ShowMore query={query} />
            {current && query.hasNextPage && !isListed && <UnloadedLeaf key={current} path={current} />}
          </>
        );
      }}
    </Loaded>
  );
}

/** Shows the current entry when it lies beyond the pages that are loaded. */
function UnloadedLeaf({ path }: { path: string }): ReactNode {
  const { data } = useOperation('get_document', { path, include: ['metadata'] });
  return (
    data && (
      <ul>
        <Leaf entry={data} isCurrent />
      </ul>
    )
  );
}

interface FolderProps {
  folder: Listing['folders'][number];
  current?: string;
  isOnlyChild: boolean;
}

function Folder({ folder: { path, entry_count, summary }, current, isOnlyChild }: FolderProps): ReactNode {
  const currentInside = current?.startsWith(path) ? current : undefined;
  const [isOpen, setOpen] = useState(isOnlyChild);
  useEffect(() => {
    if (currentInside) setOpen(true);
  }, [currentInside]);
  return (
    <li>
      <button type="button" aria-expanded={isOpen} title={summary} onClick={() => setOpen(!isOpen)}>
        <span>{nameOf(path.slice(0, -1))}</span> <small>{entry_count.toLocaleString('en-US')}</small>
      </button>
      {isOpen && <Contents path={path} current={currentInside} />}
    </li>
  );
}

function Leaf({
  entry: { path, kind, title },
  isCurrent,
}: {
  entry: Pick<Listing['entries'][number], 'path' | 'kind' | 'title'>;
  isCurrent: boolean;
}): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isCurrent) link.current?.scrollIntoView({ block: 'nearest' });
  }, [isCurrent]);
  return (
    <li>
      <a ref={link} href={entryHref(path)} data-tone={kind} title={title} aria-current={isCurrent ? 'page' : undefined}>
        <span>{KIND_DISPLAY[kind].treeLabel({ path, title })}</span>
      </a>
    </li>
  );
}
