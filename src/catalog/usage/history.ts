// Takes in an engine's history, a page at a time. Each batch is stored together with the counts that it came from, so a
// run that is cut short loses nothing and counts nothing twice.
import type { Store } from '../../adapters/store/store.js';
import type { StoredCount } from '../../adapters/store/usage.js';
import type { History, StatementCount } from '../../model/history.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { type RanStatement, recordStatements } from './record.js';

/** The engine goes through all of its statements for each read, so the counts, which are small, come all at once. */
const COUNTS_AT_ONCE = 100_000;
/** The texts of this many statements are held at a time. */
const PAGE_SIZE = 2500;
/** A batch is analysed and written without a pause for other requests, so it is small. */
const BATCH_SIZE = 50;

interface HistoryJob {
  store: Store;
  source: string;
  dialect: SqlDialect;
  lease: string;
  signal: AbortSignal;
}

/** A count, and what has run since the stored one. */
type Risen = StatementCount & Omit<RanStatement, 'sql' | 'calls'> & { newCalls: number };

export async function readHistory(history: History, job: HistoryJob): Promise<void> {
  const { store, source, lease, signal } = job;
  const startedAt = Date.now();
  for await (const page of pagesOf(history)) {
    const stored = await store.reader([source]).historyCounts(source, page.map(keyOf));
    const risen = page.flatMap((count) => riseOf(count, stored.get(keyOf(count))) ?? []);
    if (!(await store.writer.keepHistoryCounts(source, lease, [...stored.keys()]))) return;

    const texts = risen.length > 0 ? await history.texts(risen.map(({ id }) => id)) : new Map<string, string>();
    for (let from = 0; from < risen.length; from += BATCH_SIZE) {
      signal.throwIfAborted();
      if (!(await recordBatch(risen.slice(from, from + BATCH_SIZE), texts, job))) return;
      await new Promise(setImmediate);
    }
  }
  await store.writer.dropHistoryCounts(source, startedAt);
}

async function* pagesOf(history: History): AsyncGenerator<StatementCount[]> {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const counts: StatementCount[] = await history.counts(after, COUNTS_AT_ONCE);
    after = counts.length < COUNTS_AT_ONCE ? undefined : counts.at(-1)?.id;
    for (let from = 0; from < counts.length; from += PAGE_SIZE) yield counts.slice(from, from + PAGE_SIZE);
  }
}

/** After a reset or an eviction the key is new, so all of the statement's calls count. */
function keyOf({ id, since }: StatementCount): string {
  return since === undefined ? id : `${id} ${since}`;
}

function riseOf(count: StatementCount, stored: StoredCount | undefined): Risen | undefined {
  // A count that has fallen has started from zero again.
  if (!stored || count.calls < stored.calls) return { ...count, newCalls: count.calls };
  if (count.calls > stored.calls) return { ...count, newCalls: count.calls - stored.calls };
  return stored.isDue ? { ...count, newCalls: count.calls, isRepeat: true } : undefined;
}

function recordBatch(
  batch: Risen[],
  texts: ReadonlyMap<string, string>,
  { store, source, dialect, lease }: HistoryJob,
): Promise<boolean> {
  const statements = batch.map((count) => {
    const { id, newCalls: calls, ranAt, isRepeat } = count;
    return { sql: texts.get(id) ?? '', calls, ranAt, isRepeat, count };
  });
  return recordStatements(
    store,
    {
      source,
      dialect,
      origin: 'history',
      progress: (unresolved) => ({
        lease,
        counts: statements.map((statement) => ({
          key: keyOf(statement.count),
          calls: statement.count.calls,
          isUnresolved: unresolved.has(statement),
        })),
      }),
    },
    statements,
  );
}
