import { readdirSync } from 'node:fs';
import { cruise, type IForbiddenRuleType } from 'dependency-cruiser';

/** From the ground up. A file imports from its own floor and those below. */
const FLOORS = [
  ['core', 'text'],
  ['sources', 'store', 'llm'],
  [
    'sync',
    'search',
    'context',
    'meaning',
    'graph',
    'checks',
    'mentions',
    'computations',
    'export',
    'enrich',
    'query',
    'audit',
    'config',
    'tools',
    'breadcrumbs',
    'events',
  ],
  ['ask'],
  ['operations', 'app.ts', 'derived-work.ts', 'exchange.ts'],
  ['mcp', 'http', 'index.ts'],
  ['cli'],
];

const within = (names: string[]): string => `^src/(${names.join('|')})(/|$)`;

const rules: IForbiddenRuleType[] = [
  ...FLOORS.slice(0, -1).map((floor, level) => ({
    name: 'imports-run-downward',
    from: { path: within(floor) },
    to: { path: within(FLOORS.slice(level + 1).flat()) },
  })),
  { name: 'every-file-has-a-floor', from: { path: '^src/', pathNot: within(FLOORS.flat()) }, to: {} },
  { name: 'no-cycles', from: {}, to: { circular: true } },
  { name: 'sources-never-import-the-store', from: { path: '^src/sources/' }, to: { path: '^src/store/' } },
  {
    // The PostgreSQL store connects as that source does.
    name: 'only-the-registry-names-a-source-type',
    from: { path: '^src/', pathNot: '^src/(sources/([^/]+/|registry)|store/postgres/)' },
    to: { path: '^src/sources/[^/]+/' },
  },
  {
    name: 'source-types-stand-alone',
    from: { path: '^src/sources/([^/]+)/' },
    to: { path: '^src/sources/[^/]+/', pathNot: '^src/sources/$1/' },
  },
  {
    name: 'only-the-store-knows-its-engines',
    from: { path: '^src/', pathNot: '^src/store/' },
    to: { path: '^src/store/[^/]+/' },
  },
  {
    name: 'no-io-on-the-ground-floor',
    from: { path: within(FLOORS[0] ?? []) },
    to: { path: '^(node:)?(fs|net|https?|child_process)' },
  },
];

const { output } = await cruise(['src'], {
  validate: true,
  ruleSet: { forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })) },
  tsPreCompilationDeps: true,
  exclude: '\\.test\\.ts$',
  doNotFollow: 'node_modules',
});
if (typeof output === 'string') throw new Error(output);

// The cruiser passes in silence when it can't read TypeScript.
const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => /(?<!\.test)\.ts$/.test(file));
const cruised = output.modules.filter(({ source }) => source.startsWith('src/'));
if (cruised.length !== files.length) throw new Error(`Only ${cruised.length} of ${files.length} files were read.`);

for (const { rule, from, to } of output.summary.violations) console.error(`${rule.name}: ${from} -> ${to}`);
console.log(`Layers: ${cruised.length} files, ${output.summary.violations.length} violations.`);
process.exitCode = output.summary.violations.length > 0 ? 1 : 0;
