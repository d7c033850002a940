// Reads a generated dbt project of 5,000 models, alone and beside its database, and compares that with a tenth as many.
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { configure, PINAX_SCRIPT, run } from './measure.js';
import { figure } from './report.js';

const SIZES = [500, 5000];
const LAYERS = ['stg', 'int', 'int', 'fct', 'rpt'];
const MEASURES = Array.from({ length: 18 }, (_, at) => `measure_${at}`);
const COLUMNS = ['id', 'parent_id', ...MEASURES];

/** Letters, since tables whose names differ only in digits count as shards of one. */
function nameOf(at: number): string {
  const letters = [...String(at)].map((digit) => 'bcdfghjklm'[Number(digit)]).join('');
  return `${LAYERS[at % LAYERS.length]}_ledger_${letters}`;
}

/** Each model but a staging one joins the model before it to a staging model far away. */
function parentsOf(at: number, size: number): string[] {
  return at % LAYERS.length === 0 ? [] : [nameOf(at - 1), nameOf((at * 7 * LAYERS.length + LAYERS.length) % size)];
}

function nodesOf(at: number, size: number, edit: string): [string, object][] {
  const [name, parents] = [nameOf(at), parentsOf(at, size)];
  const [left, right] = parents.map((parent) => `"warehouse"."main"."${parent}"`);
  const sums = MEASURES.map((column) => `a.${column} + b.${column} as ${column}`);
  const sql = left
    ? `with a as (select * from ${left}), b as (select * from ${right})
       select a.id, a.parent_id, ${sums.join(',\n')} from a left join b on b.id = a.parent_id where a.measure_0 > 0`
    : `select ${COLUMNS.map((column) => `1 as ${column}`).join(', ')}`;
  const id = `model.big.${name}`;
  const model = {
    unique_id: id,
    resource_type: 'model',
    name,
    database: 'warehouse',
    schema: 'main',
    description: `One row for each entry of ${name}. ${at === 1 ? edit : ''}`,
    columns: Object.fromEntries(COLUMNS.map((column) => [column, { name: column, description: `The ${column}.` }])),
    depends_on: { nodes: parents.map((parent) => `model.big.${parent}`) },
    language: 'sql',
    raw_code: sql,
    compiled_code: sql,
  };
  const test = (kind: string, column: string, others: string[] = []): [string, object] => [
    `test.big.${kind}_${name}`,
    {
      unique_id: `test.big.${kind}_${name}`,
      resource_type: 'test',
      name: `${kind}_${name}`,
      attached_node: id,
      column_name: column,
      test_metadata: { name: kind, kwargs: { field: 'id' } },
      depends_on: { nodes: [...others.map((other) => `model.big.${other}`), id] },
    },
  ];
  return [
    [id, model],
    test('unique', 'id'),
    test('not_null', 'id'),
    test('relationships', 'parent_id', parents.slice(1)),
  ];
}

function measure(size: number, work: string): Record<string, number> {
  const all = Array.from({ length: size }, (_, at) => at);
  const [manifest, database] = [join(work, 'manifest.json'), join(work, `${size}.sqlite`)];
  const write = (edit: string): void => {
    const metadata = { dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json', adapter_type: 'sqlite' };
    const nodes = Object.fromEntries(all.flatMap((at) => nodesOf(at, size, edit)));
    writeFileSync(manifest, JSON.stringify({ metadata, nodes }));
  };
  write('');
  const tables = all.map((at) => `CREATE TABLE ${nameOf(at)} (${COLUMNS.join()});`);
  new Database(database).exec(`BEGIN; ${tables.join('')} COMMIT`).close();

  const pinax = { script: PINAX_SCRIPT, home: join(work, 'pinax') };
  const command = (...args: string[]): ReturnType<typeof run> => run(pinax, ...args, '--config', 'pinax.yaml');
  const models = { type: 'dbt', path: manifest };
  configure(pinax, { models });
  const alone = command('scan');

  configure(pinax, { models, db: { type: 'sqlite', path: database, profile: false } });
  command('scan', '--source', 'db');
  const attached = command('scan', '--source', 'models');
  if (!JSON.parse(command('get', nameOf(size - 1), '--json').output).model_path)
    throw new Error('Nothing is attached.');
  write('Edited.');
  return {
    'manifest, MB': statSync(manifest).size / 1e6,
    'first scan alone, s': alone.seconds,
    'its peak memory, MiB': alone.peakMiB,
    'first scan beside its database, s': attached.seconds,
    'its peak memory there, MiB': attached.peakMiB,
    'scan after one model has changed, s': command('scan', '--source', 'models').seconds,
    '`context` from the command line, s': command('context', 'measure 3 of a ledger').seconds,
    '`impact` of a column, s': command('impact', nameOf(5), '--column', 'measure_3').seconds,
  };
}

const work = mkdtempSync(join(tmpdir(), 'pinax-bench-'));
try {
  const [few = {}, many = {}] = SIZES.map((size) => measure(size, work));
  console.log(`| Models | ${SIZES.map(figure).join(' | ')} | Ratio |\n| --- | --- | --- | --- |`);
  for (const [name, value] of Object.entries(few))
    console.log(`| ${name} | ${figure(value)} | ${figure(many[name] ?? 0)} | ${figure((many[name] ?? 0) / value)}× |`);
} finally {
  rmSync(work, { recursive: true, force: true });
}
