// One known query as an example of how the team asks such a question.
import type { KnownQuery } from '../../model/usage.js';
import { oneLine } from '../../support/wording.js';
import type { FittingQuery } from '../candidates/ranking.js';

const MIN_FIT = 0.5;
const MAX_CHARS = 1000;

const INTRODUCTIONS: Record<KnownQuery['origin'], (query: KnownQuery) => string> = {
  file: ({ file }) => `from ${file}`,
  history: () => "from the database's history, with ? for its values",
  pinax: () => 'that ran through Pinax and that nobody has checked, with ? for its values',
};

/** The text of the likeliest query that reads only the tables shown. There is none if the text has its file already. */
export function exampleAmong(queries: FittingQuery[], shown: ReadonlySet<string>): string | undefined {
  const fitting = queries.filter(
    ({ fit, sql, isOutdated, tables }) =>
      fit >= MIN_FIT && sql && sql.length <= MAX_CHARS && !isOutdated && tables.every(({ path }) => shown.has(path)),
  );
  const [best] = fitting.filter((query) => !mayBeCrossJoin(query)).sort((a, b) => b.chance - a.chance);
  if (!best?.sql || shown.has(best.file ?? '')) return undefined;
  return `# A similar query, ${oneLine(INTRODUCTIONS[best.origin](best))}\n  ${oneLine(best.sql)}`;
}

/** Somebody chose to keep a file's query. Elsewhere, several tables without a join are more often a slip. */
function mayBeCrossJoin({ origin, tables, joins }: KnownQuery): boolean {
  return origin !== 'file' && tables.length > 1 && joins.length === 0;
}
