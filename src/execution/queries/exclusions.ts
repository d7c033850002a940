import type { Database, LiveObject } from '../../model/database.js';
import { PinaxError } from '../../model/errors.js';
import { pathOfNames } from '../../model/paths.js';
import type { Reads } from '../../model/reads.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { mayName, statisticsIn } from './deny.js';

/** Refuses a statement that names a table which `include` or `exclude` leaves out. A view over such a table still runs. */
export async function refuseExcluded(
  reads: Reads,
  source: ConfiguredSource,
  database: Pick<Database, 'lookUp'>,
  signal: AbortSignal,
): Promise<void> {
  if (!source.hasExclusions) return;
  const statistics = statisticsIn(reads, source);
  if (statistics)
    throw new PinaxError('forbidden', `The query could read values of excluded tables through ${statistics}.`);

  const { allows, excludes } = await source.globs();
  const pathOf = (names: string[]): string => pathOfNames(source.name, ...names);
  // A partition has no entry of its own, and goes with its parent.
  const isLeftOut = ({ names, parents = [] }: LiveObject): boolean => {
    const paths = [names, ...parents].map(pathOf);
    return paths.some(excludes) || !paths.some(allows);
  };
  const tables = [...reads.tables, ...(reads.described ?? [])];
  const objects = await database.lookUp({ ...reads, tables, functions: [] }, signal);
  const excluded = objects.find(
    (object) =>
      !object.isRoutine &&
      !object.isSystem &&
      isLeftOut(object) &&
      tables.some((table) => mayName(table, object, objects)),
  );
  if (excluded)
    throw new PinaxError(
      'forbidden',
      `The query names ${excluded.names.join('.')}, which the source ${source.name} leaves out.`,
      'To keep a table out of the catalog but let queries name it, the user lists it under `hide`.',
    );
}

/** The grant that lets Pinax read a history would also let its callers read the values in other people's statements. */
export function refuseHistory({ tables, functions }: Reads, { learnsFrom, statementTables }: ConfiguredSource): void {
  if (!learnsFrom.includes('history')) return;
  const named = [...tables.map(({ name }) => name.join('.')), ...functions].find((name) => statementTables?.test(name));
  if (named)
    throw new PinaxError(
      'forbidden',
      `The query could read the values in other people's statements through ${named}.`,
      'It is refused while the source has `history: true`.',
    );
}
