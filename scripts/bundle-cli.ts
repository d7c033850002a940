// Node takes longer to find and link the command's 250 modules than a search takes, so the build joins them.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Every command needs these. All other packages stay outside, and load on first use. */
const JOINED = [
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

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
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
  external: Object.keys(dependencies).filter((name) => !JOINED.includes(name)),
  // For the joined packages that are CommonJS.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

const licenses = JOINED.map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => /^licen[sc]e/i.test(entry));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
});
writeFileSync(`${FOLDER}/LICENSES.txt`, licenses.join('\n\n'));
