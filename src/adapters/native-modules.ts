import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf, PinaxError } from '../model/errors.js';

/** better-sqlite3 gets its binary from an install script, for one major version of Node. */
const NOT_BUILT = /^Could not locate the bindings file/;
/** The other native modules come as one optional package for each platform. */
const NOT_INSTALLED = /^(?:Cannot find (?:native binding|(?:module|package) '(?:@duckdb\/node-bindings|sqlite-vec)-))/;

/** Turns the failure to load a native module into an error with the command that fixes it. Other errors stay as they are. */
export function explainNativeModule(error: unknown): unknown {
  const message = messageOf(error);
  const [firstLine] = message.split('\n');
  const { folder, type } = installation();
  const failure = (cause: string | undefined, hint: string): PinaxError =>
    new PinaxError('store_unavailable', `Node ${process.versions.node} can't load a native module: ${cause}`, hint);

  if (NOT_INSTALLED.test(message)) return failure(firstLine?.split('. ')[0], optionalPackagesHint());
  if (codeOf(error) !== 'ERR_DLOPEN_FAILED' && !NOT_BUILT.test(message)) return error;
  const approval = type !== 'clone' ? ' With npm 12, run `npm approve-scripts better-sqlite3` there first.' : '';
  return failure(
    NOT_BUILT.test(message) ? 'better-sqlite3 has no binary.' : message.replaceAll('\n', ' '),
    `Run \`npm rebuild better-sqlite3 --ignore-scripts=false\` in ${folder}.${approval}`,
  );
}

export function optionalPackagesHint({ type, folder }: Installation = installation()): string {
  if (type !== 'global') return `Run \`npm install --include=optional\` in ${folder}.`;
  // The global folder has no package.json, so `npm install` there would remove every global package.
  const own = join(folder, 'node_modules', 'pinax');
  return `Run \`npm install --include=optional --omit=dev --ignore-scripts\` in ${own}.`;
}

/** Tells the user how to install an optional peer dependency, such as `name@1`, so that this copy of Pinax finds it. */
export function installHint(spec: string, { type, folder }: Installation = installation()): string {
  // In a clone, the optional peers are development dependencies too.
  if (type === 'clone') return `Run \`npm install --include=dev\` in ${folder}.`;
  if (type === 'dependency') return `Run \`npm install ${spec}\` in ${folder}.`;
  // The prefix is named, because the user's npm may have another one.
  const prefix = process.platform === 'win32' ? folder : dirname(folder);
  return `Run \`npm install --global --prefix "${prefix}" ${spec}\`.`;
}

interface Installation {
  type: 'clone' | 'dependency' | 'global';
  /** The folder whose `node_modules` npm has filled. */
  folder: string;
}

export function installation(packageFolder = ownFolder()): Installation {
  const [folder = packageFolder, inner] = packageFolder.split(/[\\/]node_modules[\\/]/);
  if (inner === undefined) return { type: 'clone', folder };
  // Global packages are in PREFIX/lib/node_modules, or on Windows in PREFIX/node_modules, with no package.json above them.
  const mayBeGlobal = process.platform === 'win32' || basename(folder) === 'lib';
  return { type: mayBeGlobal && !existsSync(join(folder, 'package.json')) ? 'global' : 'dependency', folder };
}

function ownFolder(): string {
  // This file is two folders deep, in the source and in the build.
  return fileURLToPath(new URL('../..', import.meta.url)).replace(/[\\/]$/, '');
}
