import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withDatabase } from '../databases.js';
import { byTurns, configure, type Program, run, serve } from '../measure.js';
import { startPostgres } from '../postgres.js';

export interface Setting {
  data: string;
  /** Holds all that the benchmark makes. */
  folder: string;
  corpus: string;
  queries: string[];
  /** The programs of a PostgreSQL with pgvector. */
  binaries: string;
  /** This build and the earlier one, each with a catalog of this name. */
  now(name: string): Program;
  before(name: string): Program;
}

export const docsAt = (path: string): object => ({ docs: { type: 'markdown', path } });

/** Returns a folder with that many copies of the documents. They are hard links, which take no room. */
export function copiesOf(corpus: string, copies: number): string {
  const folder = `${corpus}-${copies}`;
  if (!existsSync(folder)) {
    mkdirSync(folder);
    for (let copy = 0; copy < copies; copy++) execFileSync('cp', ['-al', corpus, join(folder, `copy${copy}`)]);
  }
  return folder;
}

/** Lends the URL of an empty database, in a server that flushes each commit. */
export async function withStore<Result>(
  { binaries }: Setting,
  work: (url: string) => Promise<Result>,
): Promise<Result> {
  const server = await startPostgres(binaries);
  return withDatabase(server.url, work).finally(server.stop);
}

/** Returns the seconds that it takes, with its profiles and embeddings. */
export function firstScan(program: Program, sources: object, rest?: object): number {
  configure(program, sources, rest);
  return run(program, 'scan', '--config', 'pinax.yaml').seconds;
}

const scannedHomes = new Set<string>();

/** A catalog that another part has made in this run is used again. One from an earlier run may be another build's. */
export function scanned(program: Program, sources: object): Program {
  if (!scannedHomes.has(program.home)) firstScan(program, sources);
  scannedHomes.add(program.home);
  return program;
}

/** Calls a tool of each program's server with each input, by turns. Returns the median milliseconds of each. */
export async function timeCalls(
  programs: Program[],
  tool: string,
  inputs: Record<string, unknown>[],
): Promise<number[]> {
  const servers = await Promise.all(programs.map((program) => serve(program, 'serve', '--config', 'pinax.yaml')));
  try {
    for (const server of servers) await server.call('scan', {});
    return await byTurns(
      inputs.length,
      servers.map((server) => async (at) => (await server.call(tool, inputs[at] ?? {})).ms),
    );
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
}
