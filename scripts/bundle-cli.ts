// Node takes longer to find and link the command's 250 modules than a search takes, so the build bundles them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Every command needs these packages. All others stay outside the bundle, and load on first use. */
const BUNDLED = [
  'commander',
  'dotenv',
  'env-paths',
  'fastest-levenshtein',
  'github-slugger',
  'lossless-json',
  'stemmer',
  'yaml',
  'zod',
];
const FOLDER = 'dist/bin';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
rmSync(FOLDER, { recursive: true, force: true });
await build({
  entryPoints: ['src/interfaces/cli/main.ts'],
  outdir: FOLDER,
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !BUNDLED.includes(name)),
  // The bundled packages that are CommonJS need `require`.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

const licenses = BUNDLED.map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => /^licen[sc]e/i.test(entry));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
});
writeFileSync(`${FOLDER}/LICENSES.txt`, licenses.join('\n\n'));
