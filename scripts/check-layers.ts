import { readdirSync } from 'node:fs';
import { cruise, type IForbiddenRuleType } from 'dependency-cruiser';

/** From the top down. A file imports only from its own layer and from those below it. */
const LAYERS = [
  'index.ts',
  'interfaces',
  'app',
  'operations',
  'ask',
  'retrieval',
  'execution',
  'catalog',
  'sources',
  'adapters',
  'sql',
  'model',
  'support',
];

const within = (layers: string[]): string => `^src/(${layers.join('|')})(/|$)`;

const rules: IForbiddenRuleType[] = [
  ...LAYERS.slice(1).map((layer, above) => ({
    name: 'imports-run-downward',
    from: { path: within([layer]) },
    to: { path: within(LAYERS.slice(0, above + 1)) },
  })),
  { name: 'no-cycles', from: {}, to: { circular: true } },
  { name: 'sources-never-import-the-store', from: { path: '^src/sources/' }, to: { path: '^src/adapters/store/' } },
  {
    name: 'only-the-registry-names-a-source-type',
    from: { path: '^src/', pathNot: '^src/sources/((?!shared/)[^/]+/|registry)' },
    to: { path: '^src/sources/(?!shared/)[^/]+/' },
  },
  {
    name: 'source-types-stand-alone',
    from: { path: '^src/sources/([^/]+)/' },
    to: { path: '^src/sources/[^/]+/', pathNot: '^src/sources/($1|shared)/' },
  },
  {
    name: 'search-and-context-stand-apart',
    from: { path: '^src/retrieval/(search|context)/' },
    to: { path: '^src/retrieval/(search|context)/', pathNot: '^src/retrieval/$1/' },
  },
  {
    name: 'only-the-store-knows-its-engines',
    from: { path: '^src/', pathNot: '^src/adapters/store/' },
    to: { path: '^src/adapters/store/[^/]+/' },
  },
  {
    name: 'no-io-in-the-lowest-layers',
    from: { path: within(['sql', 'model', 'support']) },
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

const strays = cruised.filter(({ source }) => !new RegExp(within(LAYERS)).test(source));
if (strays.length > 0) throw new Error(`These files lie in no layer: ${strays.map(({ source }) => source).join(', ')}`);

for (const { rule, from, to } of output.summary.violations) console.error(`${rule.name}: ${from} -> ${to}`);
console.log(`Layers: ${cruised.length} files, ${output.summary.violations.length} violations.`);
process.exitCode = output.summary.violations.length > 0 ? 1 : 0;
