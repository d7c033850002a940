// Compares `query_metrics`, through the built program's MCP server, with MetricFlow on a dbt project that has been built.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { PINAX_SCRIPT, run, type Server, serve } from '../measure.js';

const MAX_ROWS = 10_000;
/** Floating-point sums differ in their last digits with the order of their rows. */
const TOLERANCE = 1e-9;

interface Answer {
  request: { metrics: string[]; group_by: string[]; where: string[] };
  columns?: string[];
  rows?: unknown[][];
  error?: string;
}
type Verdict =
  'equal' | 'both refuse' | 'only Pinax refuses' | 'only MetricFlow refuses' | 'too many rows' | 'DIFFERENT';

const options = new Command('npm run bench:metrics --')
  .requiredOption('--project <folder>', 'A dbt project that has been built, with its profiles.yml')
  .requiredOption('--database <target>', 'Its database, as `pinax add` takes it')
  .option('--python <file>', 'A Python that has dbt-metricflow', join(process.env.PINAX_TEST_DBT ?? '', 'python'))
  .option('--all', 'Also group each metric by every dimension and grain', false)
  .option('--requests <file>', 'More requests, as a JSON list of { metrics, group_by, where }')
  .option('--answers <file>', "Keeps MetricFlow's answers, and reads them from there the next time")
  .parse()
  .opts<{ project: string; database: string; python: string; all: boolean; requests?: string; answers?: string }>();

function metricFlowAnswers(): Answer[] {
  const { project, python, all, requests, answers } = options;
  const script = fileURLToPath(new URL('answers.py', import.meta.url));
  const given = { all, max_rows: MAX_ROWS, requests: requests ? JSON.parse(readFileSync(requests, 'utf8')) : [] };
  const env = { ...process.env, DO_NOT_TRACK: '1' };
  const text =
    answers && existsSync(answers)
      ? readFileSync(answers, 'utf8')
      : execFileSync(python, [script, JSON.stringify(given)], {
          cwd: project,
          env,
          encoding: 'utf8',
          maxBuffer: 2 ** 29,
        });
  if (answers) writeFileSync(answers, text);
  return text.split('\n').flatMap((line) => (line.startsWith('{"request"') ? JSON.parse(line) : []));
}

/** One program gives a date where the other gives its midnight, and a decimal may come as text. */
function keyOf(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (/^-?\d+(?:\.\d+)?$/.test(value)) return Number(value);
  return value
    .replace(/^(\d{4}-\d\d-\d\d)[T ]/, '$1 ')
    .replace(/(?:Z|\+00(?::00)?)$/, '')
    .replace(/ 00:00:00$/, '');
}

function isClose(a: unknown, b: unknown): boolean {
  if (a === null || b === null) return a === b;
  return keyOf(a) === keyOf(b) || Math.abs(Number(a) - Number(b)) <= TOLERANCE * Math.max(1, Math.abs(Number(a)));
}

function differenceOf(expected: Required<Answer>, columns: string[], rows: unknown[][]): string | undefined {
  const places = columns.map((name) =>
    expected.columns.findIndex((other) => other === name || other.endsWith(`__${name}`)),
  );
  if (places.includes(-1) || columns.length !== expected.columns.length)
    return `columns ${columns} for ${expected.columns}`;
  if (rows.length !== expected.rows.length) return `${rows.length} rows for ${expected.rows.length}`;
  const groupCount = columns.length - expected.request.metrics.length;
  const groupOf = (row: unknown[]): string => JSON.stringify(row.slice(0, groupCount).map(keyOf));
  const byGroup = new Map(rows.map((row) => [groupOf(row), row]));
  for (const theirs of expected.rows.map((row) => places.map((at) => row[at]))) {
    const ours = byGroup.get(groupOf(theirs));
    byGroup.delete(groupOf(theirs));
    if (!ours || theirs.some((value, at) => at >= groupCount && !isClose(value, ours[at])))
      return `${JSON.stringify(ours)} for ${JSON.stringify(theirs)}`;
  }
  return undefined;
}

async function compare(server: Server, answer: Answer): Promise<[Verdict, detail?: string, warnings?: number]> {
  if ((answer.rows?.length ?? 0) > MAX_ROWS) return ['too many rows'];
  const result = await server
    .call('query_metrics', { ...answer.request, max_rows: MAX_ROWS })
    .catch((error: Error) => error);
  if (result instanceof Error) return answer.error ? ['both refuse'] : ['only Pinax refuses', result.message];
  if (answer.error) return ['only MetricFlow refuses', answer.error];
  const { columns, rows, warnings } = result.structured as {
    columns: { name: string }[];
    rows: unknown[][];
    warnings: unknown[];
  };
  const difference = differenceOf(
    answer as Required<Answer>,
    columns.map(({ name }) => name),
    rows,
  );
  return [
    difference ? 'DIFFERENT' : 'equal',
    difference ?? (warnings[0] ? JSON.stringify(warnings) : undefined),
    warnings.length,
  ];
}

const answers = metricFlowAnswers();
const home = mkdtempSync(join(tmpdir(), 'pinax-bench-'));
const pinax = { script: PINAX_SCRIPT, home };
try {
  run(pinax, 'add', existsSync(options.database) ? resolve(options.database) : options.database, '--name', 'db');
  run(pinax, 'add', resolve(options.project), '--name', 'models');
  const server = await serve(pinax, 'serve', '--max-result-tokens', '10000000', '--structured');
  const counts = new Map<Verdict, number>();
  const equalByMetric = new Map<string, number>();
  let warned = 0;
  for (const answer of answers) {
    const [verdict, detail, warnings] = await compare(server, answer);
    counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
    if (warnings) warned++;
    if (detail) console.log(`${verdict}: ${JSON.stringify(answer.request)}\n  ${detail}`);
    const [metric = '', second] = answer.request.metrics;
    if (!second) equalByMetric.set(metric, (equalByMetric.get(metric) ?? 0) + Number(verdict === 'equal'));
  }
  await server.close();
  console.log('\nEqual results by metric:', Object.fromEntries(equalByMetric));
  console.log(`${[...equalByMetric.values()].filter(Boolean).length} of ${equalByMetric.size} metrics are taken.`);
  console.log(`${answers.length} requests:`, Object.fromEntries(counts), `${warned} with a warning`);
  if (counts.has('DIFFERENT')) process.exitCode = 1;
} finally {
  rmSync(home, { recursive: true, force: true });
}
