import type { ReactNode } from 'react';
import type { Stated } from '../../src/model/curation.js';
import { Badge, Code, EntryLink, List, Section } from '../parts/components.js';
import type { Entry } from './entry-view.js';

/** The curation and the notes that an agent gets with a table. Stated joins are shown with the other joins. */
export function TableNotes({ entry: { curation, notes = [], more_notes } }: { entry: Entry }): ReactNode {
  const { preferred, deprecated, other_names = [], required_filters = [] } = curation ?? {};
  const stated = (key: string, text: ReactNode, { page, line, verified }: Stated): ReactNode => (
    <div key={key}>
      {text} <Origin path={page} line={line} isVerified={verified} />
    </div>
  );
  const replacement = deprecated?.replaced_by && <EntryLink path={deprecated.replaced_by} />;
  const items = [
    deprecated && stated('deprecated', replacement ? <>Replaced by {replacement}.</> : 'Deprecated.', deprecated),
    preferred && stated('preferred', 'Preferred to its look-alikes.', preferred),
    ...required_filters.map((filter) =>
      stated(
        `filter ${filter.condition}`,
        <>
          Required filter: <code>{filter.condition}</code> {filter.drifted && <Badge tone="bad">drifted</Badge>}
        </>,
        filter,
      ),
    ),
    ...other_names.map((other) => stated(`name ${other.name}`, `Also called ${other.name}.`, other)),
    ...notes.map(
      ({ path, note }) =>
        note && (
          <div key={path} className="description">
            {note.question && <b>{note.question} </b>}
            {note.text !== note.question && note.text}{' '}
            <Origin path={path} isVerified={note.trust === 'human-reviewed'} />{' '}
            {note.drifted && <Badge tone="bad">drifted</Badge>}
            {note.sql && <Code>{note.sql}</Code>}
          </div>
        ),
    ),
  ].filter(Boolean);
  return (
    items.length > 0 && (
      <Section title="Notes">
        <List items={items} />
        {more_notes && <p className="muted">The other {more_notes} are among the documents below.</p>}
      </Section>
    )
  );
}

function Origin({ path, line, isVerified }: { path: string; line?: number; isVerified: boolean }): ReactNode {
  return (
    <>
      <Badge tone={isVerified ? 'good' : undefined}>{isVerified ? 'verified' : 'unverified'}</Badge>{' '}
      <small>
        <EntryLink path={path} line={line} />
      </small>
    </>
  );
}
