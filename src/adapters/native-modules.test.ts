import { expect, test } from 'vitest';
import { explainNativeModule, installation, installHint, optionalPackagesHint } from './native-modules.js';

test.each([
  ['Could not locate the bindings file. Tried:\n → a.node', 'npm rebuild better-sqlite3 --ignore-scripts=false'],
  [
    "Cannot find module '@duckdb/node-bindings-linux-x64/duckdb.node'\nRequire stack:",
    'npm install --include=optional',
  ],
  ["Cannot find package 'sqlite-vec-linux-x64' imported from index.mjs", 'npm install --include=optional'],
  ['Cannot find native binding. npm has a bug related to optional dependencies', 'npm install --include=optional'],
])('names the command and its folder for: %s', (message, command) => {
  expect(explainNativeModule(new Error(message)).hint).toBe(`Run \`${command}\` in ${process.cwd()}.`);
});

test.each([
  ['/work/pinax', 'Run `npm install --include=dev` in /work/pinax.'],
  ['/work/shop/node_modules/pinax', 'Run `npm install peer@1` in /work/shop.'],
  ['/opt/my node/lib/node_modules/pinax', 'Run `npm install --global --prefix "/opt/my node" peer@1`.'],
])('says how to add an optional peer to %s', (packageFolder, hint) => {
  expect(installHint('peer@1', installation(packageFolder))).toBe(hint);
});

test("a global install is repaired in Pinax's own folder, where npm removes no other package", () => {
  const own = '/opt/my node/lib/node_modules/pinax';
  expect(optionalPackagesHint(installation(own))).toBe(
    `Run \`npm install --include=optional --omit=dev --ignore-scripts\` in ${own}.`,
  );
});

test('leaves other errors alone', () => {
  const error = new Error("Cannot find module './typo.js'");
  expect(explainNativeModule(error)).toBe(error);
});
