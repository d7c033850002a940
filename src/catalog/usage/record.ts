// Stores statements that have run, without their values.
import type { Store } from '../../adapters/store/store.js';
import type { QueryMention } from '../../model/mentions.js';
import { MAX_STORED_SQL_CHARS, type QueryOrigin } from '../../model/usage.js';
import { analyze } from '../../sql/analyze.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { statementKey, withoutLiterals } from '../../sql/without-literals.js';
import { CatalogView } from '../lineage/catalog-view.js';
import { Findings } from '../lineage/findings.js';
import { resolveQuery } from '../lineage/queries.js';
import { usageMention } from '../lineage/query-mentions.js';

export interface RanStatement {
  sql: string;
  /** How often it has run since it was last recorded. */
  calls: number;
}

/** Records one batch. A statement that can't be analysed, or reads none of the catalog's tables, is passed over. */
export async function recordStatements(
  store: Store,
  { source, dialect, origin }: { source: string; dialect: SqlDialect; origin: QueryOrigin },
  statements: RanStatement[],
): Promise<void> {
  const analysed: { mention: QueryMention; calls: number }[] = [];
  for (const { sql, calls } of statements) {
    const analysis = await analyze(sql, [dialect]);
    if (!analysis) continue;
    const tokens = dialect.tokenize(sql);
    const text = withoutLiterals(tokens);
    const filters = analysis.filters.map(({ column, condition }) => ({ column, condition }));
    const mention = usageMention(
      { ...analysis, filters },
      { key: statementKey(tokens), sql: text.length <= MAX_STORED_SQL_CHARS ? text : undefined },
    );
    analysed.push({ mention: { ...mention, source }, calls });
  }
  if (analysed.length === 0) return;

  const catalog = new CatalogView(await store.reader([]).mentionTargets(analysed.map(({ mention }) => mention)));
  const queries = analysed.flatMap(({ mention, calls }) => {
    const found = new Findings({});
    resolveQuery(mention, catalog, found);
    return found.queries.map((uses) => ({ ...uses, calls }));
  });
  if (queries.length > 0) await store.writer.addKnownQueries(source, origin, queries);
}
