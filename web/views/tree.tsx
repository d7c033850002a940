import { type ReactNode, useEffect, useRef, useState } from 'react';
import { nameOf } from '../../src/core/paths.js';
import { type ResultOf, usePages } from '../data/api.js';
import { entryHref } from '../data/route.js';
import { Loaded, More } from '../parts/states.js';

const PAGE = 200;

type Listing = ResultOf<'browse'>;

/** A folder is read only once it is opened, and then a page at a time. */
export function Tree({ current }: { current?: string }): ReactNode {
  return (
    <nav className="tree" aria-label="Sources">
      <Contents path="" current={current} />
    </nav>
  );
}

function Contents({ path, current }: { path: string; current?: string }): ReactNode {
  const query = usePages('browse', { path, limit: PAGE });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const folders = pages.flatMap((page) => page.folders);
        const entries = pages.flatMap((page) => page.entries);
        if (folders.length + entries.length === 0) return <p className="muted">Nothing is cataloged yet.</p>;
        return (
          <>
            <ul>
              {folders.map((folder) => (
                <Folder
                  key={folder.path}
                  folder={folder}
                  current={current}
                  isAlone={folders.length + entries.length === 1}
                />
              ))}
              {entries.map((entry) => (
                <Leaf key={entry.path} entry={entry} isCurrent={entry.path === current} />
              ))}
            </ul>
            <More query={query} />
          </>
        );
      }}
    </Loaded>
  );
}

interface FolderProps {
  folder: Listing['folders'][number];
  current?: string;
  isAlone: boolean;
}

function Folder({ folder: { path, entry_count, summary }, current, isAlone }: FolderProps): ReactNode {
  const held = current?.startsWith(path) ? current : undefined;
  const [isOpen, setOpen] = useState(isAlone);
  useEffect(() => {
    if (held) setOpen(true);
  }, [held]);
  return (
    <li>
      <button type="button" aria-expanded={isOpen} title={summary} onClick={() => setOpen(!isOpen)}>
        <span>{nameOf(path.slice(0, -1))}</span> <small>{entry_count.toLocaleString('en-US')}</small>
      </button>
      {isOpen && <Contents path={path} current={held} />}
    </li>
  );
}

function Leaf({
  entry: { path, kind, title },
  isCurrent,
}: {
  entry: Listing['entries'][number];
  isCurrent: boolean;
}): ReactNode {
  const link = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (isCurrent) link.current?.scrollIntoView({ block: 'nearest' });
  }, [isCurrent]);
  return (
    <li>
      <a ref={link} href={entryHref(path)} data-tone={kind} title={title} aria-current={isCurrent ? 'page' : undefined}>
        <span>{kind === 'document' ? nameOf(path) : title}</span>
      </a>
    </li>
  );
}
