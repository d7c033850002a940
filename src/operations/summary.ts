import * as z from 'zod';
import { type EntrySummary, trustSchema } from '../model/entry.js';
import { kindSchema } from '../model/kinds.js';
import { isStale } from '../model/staleness.js';
import { shorten } from '../support/wording.js';

const MAX_LABEL_CHARS = 300;

/** What every result says about an entry. Only documents have `trust`, `stale` and `drifted`. */
export const summarySchema = z.object({
  path: z.string(),
  kind: kindSchema,
  title: z.string(),
  type: z.string().optional(),
  status: z.string().optional(),
  trust: trustSchema.optional(),
  stale: z.boolean().optional(),
  drifted: z.boolean().optional().describe('It names a table, column or tool that has changed'),
});
type Summary = z.infer<typeof summarySchema>;

export function summarize(entry: EntrySummary): Summary {
  const { path, kind, title, type, status, trust } = entry;
  return {
    path,
    kind,
    title: label(title),
    type: label(type),
    status: label(status),
    trust,
    stale: trust && isStale(entry),
    drifted: entry.isDrifted,
  };
}

/** Shortens a title or similar text, so that a list stays small however long a page's title is. */
export function label<Text extends string | undefined>(text: Text): Text {
  return (text && shorten(text, MAX_LABEL_CHARS)) as Text;
}

/** Renders an entry on one line. */
export function renderSummary({ path, title, type, status, trust, stale, drifted }: Summary): string {
  const isUsualStatus = status === 'stable' || (status === 'active' && type === 'tool');
  // A page without a `type` makes no claim to be verified, so the line doesn't call it unverified.
  const showsTrust = Boolean(type) || trust !== 'unverified';
  const marks = [type, !isUsualStatus && status, showsTrust && trust, stale && 'stale', drifted && 'drifted'].filter(
    Boolean,
  );
  const repeatsPath = path.endsWith(`/${title}`) || path.endsWith(`/${title}.md`);
  return `${path}${repeatsPath ? '' : ` "${title}"`}${marks.length > 0 ? ` [${marks.join(', ')}]` : ''}`;
}
