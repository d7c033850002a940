import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

export const PINAX_SCRIPT = fileURLToPath(new URL('../dist/bin/main.js', import.meta.url));

/** A Node program, and the folder that holds all it stores. */
export interface Program {
  script: string;
  home: string;
  /** A status of 1 is a result, as that of `validate` is. */
  mayFail?: boolean;
}

export interface Cost {
  seconds: number;
  peakMiB: number;
  output: string;
}

/** Every program gets the same Node and a bare environment, so that the machine's settings favour none. */
export function environment({ home }: Program): Record<string, string> {
  return { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home };
}

/** Runs a program to its end. Peak memory comes from GNU time. */
export function run(program: Program, ...args: string[]): Cost {
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync(
    '/usr/bin/time',
    ['-f', '%M', process.execPath, program.script, ...args],
    {
      cwd: program.home,
      env: environment(program),
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    },
  );
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 && !(status === 1 && program.mayFail))
    throw error ?? new Error(`${program.script} ${args.join(' ')} failed: ${stderr}`);
  return { seconds, peakMiB: Number(stderr.trim().split('\n').at(-1)) / 1024, output: stdout };
}

export interface Server {
  call(tool: string, input: Record<string, unknown>): Promise<{ ms: number; text: string; structured?: unknown }>;
  tools(): Promise<object[]>;
  close(): Promise<void>;
}

export async function serve(program: Program, ...args: string[]): Promise<Server> {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [program.script, ...args],
      cwd: program.home,
      env: environment(program),
      stderr: 'ignore',
    }),
  );
  return {
    async call(name, input) {
      const started = performance.now();
      const { content, isError, structuredContent } = await client.callTool(
        { name, arguments: input },
        { timeout: 600_000 },
      );
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      if (isError) throw new Error(`${name} failed: ${text}`);
      return { ms: performance.now() - started, text, structured: structuredContent };
    },
    tools: async () => (await client.listTools()).tools,
    close: () => client.close(),
  };
}

export interface HttpServer {
  url: string;
  child: ChildProcess;
}

export function serveHttp(program: Program, ...nodeOptions: string[]): Promise<HttpServer> {
  const args = [...nodeOptions, program.script, 'serve', '--config', 'pinax.yaml', '--port', '0'];
  const child = spawn(process.execPath, args, { cwd: program.home, env: environment(program) });
  return new Promise((resolve, reject) => {
    createInterface({ input: child.stderr }).on('line', (line) => {
      const url = /^Pinax is at ([^,]+)/.exec(line)?.[1];
      if (url) resolve({ url, child });
      else if (/^\s+at /.test(line)) console.error(line);
    });
    child.once('exit', () => reject(new Error('The server has ended.')));
  });
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Takes turns, so that a busy moment of the machine falls on all. Returns the median of each measure. */
export async function byTurns(
  rounds: number,
  measures: ((round: number) => number | Promise<number>)[],
): Promise<number[]> {
  const results = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [at, measure] of measures.entries()) results[at]?.push(await measure(round));
  return results.map(median);
}

/** Empties a program's folder, but for a configuration with these sources. */
export function configure({ home }: Program, sources: object, rest: object = {}): void {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home);
  writeFileSync(join(home, 'pinax.yaml'), JSON.stringify({ sources, ...rest }));
}

export function jsonLines<Item>(file: string): Item[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
