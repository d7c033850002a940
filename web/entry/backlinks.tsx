import type { ReactNode } from 'react';
import { usePages } from '../data/api.js';
import { EntryLink, List, Section } from '../parts/components.js';
import { Loaded, ShowMore } from '../parts/states.js';

interface BacklinksProps {
  title: string;
  path: string;
  empty: string;
  relations?: string[];
}

export function Backlinks({ title, path, empty, relations }: BacklinksProps): ReactNode {
  const query = usePages('get_backlinks', { path, relations, limit: 50 });
  return (
    <Section title={title}>
      <Loaded query={query}>
        {({ pages }) => {
          const sources = new Set(pages.flatMap(({ links }) => links.map(({ source }) => source)));
          return <List empty={empty} items={[...sources].map((source) => <EntryLink key={source} path={source} />)} />;
        }}
      </Loaded>
      <ShowMore query={query} />
    </Section>
  );
}
