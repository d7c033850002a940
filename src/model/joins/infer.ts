import { groupBy } from '../../support/records.js';
import { candidateJoins } from './candidates.js';
import { type Candidate, type InferredJoin, type JoinCheck, joinKey, rowsFit, type Table } from './inferred-join.js';
import { shortcuts } from './shortcuts.js';

/** Raise this when a rule changes. The next scan then infers a stored catalog's joins again. */
export const JOIN_RULES_VERSION = 2;

type Checked = Candidate & Partial<JoinCheck>;

/** The joins that nobody declared, from the tables' names and keys, and from what their rows have shown so far. */
export function inferJoins(tables: Table[]): InferredJoin[] {
  const checks = new Map(tables.map(({ path, checks }) => [path, checks]));
  const candidates = candidateJoins(tables)
    .map((candidate): Checked => ({ ...candidate, ...checks.get(candidate.source)?.[joinKey(candidate)] }))
    .filter(({ verdict }) => verdict !== 'refuted');
  const byColumns = groupBy(candidates, ({ source, columns }) => [source, ...columns].join('\0'));
  return [...[...byColumns.values()].flatMap(accepted).map(inferredJoin), ...shortcuts(tables)];
}

/** Of the candidates for the same columns, a hint counts only if the rows support it and fit none of its rivals. */
function accepted(rivals: Checked[]): Checked[] {
  const named = rivals.filter(({ strength }) => strength === 'likely' || strength === 'doubtful');
  if (named.length > 0) return named;
  const fitting = rivals.filter(rowsFit);
  return fitting.length === 1 ? fitting.filter(isTrusted) : [];
}

function isTrusted(join: Checked): boolean {
  return join.strength === 'likely' || join.verdict === 'confirmed' || (join.strength === 'role' && rowsFit(join));
}

function inferredJoin(join: Checked): InferredJoin {
  const { source, columns, target, target_columns, reason, cardinality } = join;
  return {
    source,
    columns,
    target,
    target_columns,
    reason,
    origin: rowsFit(join) ? 'rows' : 'names',
    confidence: isTrusted(join) ? 'high' : 'low',
    cardinality,
  };
}
