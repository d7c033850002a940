import { fileURLToPath } from 'node:url';
import { codeOf, messageOf, PinaxError } from '../model/errors.js';

/** better-sqlite3 gets its binary from an install script, for one major version of Node. */
const NOT_BUILT = /^Could not locate the bindings file/;
/** The other native modules come as one optional package for each platform. */
const NOT_INSTALLED = /^(?:Cannot find (?:native binding|(?:module|package) '(?:@duckdb\/node-bindings|sqlite-vec)-))/;

/** Turns the failure to load a native module into an error with the command that mends it. Other errors stay as they are. */
export function explainNativeModule(error: unknown): unknown {
  const message = messageOf(error);
  const [firstLine] = message.split('\n');
  const { folder, isDependency } = installation();
  const failure = (cause: string | undefined, hint: string): PinaxError =>
    new PinaxError('store_unavailable', `Node ${process.versions.node} can't load a native module: ${cause}`, hint);

  if (NOT_INSTALLED.test(message))
    return failure(firstLine?.split('. ')[0], `Run \`npm install --include=optional\` in ${folder}.`);
  if (codeOf(error) !== 'ERR_DLOPEN_FAILED' && !NOT_BUILT.test(message)) return error;
  const approval = isDependency ? ' With npm 12, run `npm approve-scripts better-sqlite3` there first.' : '';
  return failure(
    NOT_BUILT.test(message) ? 'better-sqlite3 has no binary.' : message.replaceAll('\n', ' '),
    `Run \`npm rebuild better-sqlite3 --ignore-scripts=false\` in ${folder}.${approval}`,
  );
}

/** The folder in which npm installed the dependencies: a clone of Pinax, or a project that depends on it. */
function installation(): { folder: string; isDependency: boolean } {
  // This file lies two folders deep, in the source and in the build.
  const own = fileURLToPath(new URL('../..', import.meta.url)).replace(/[\\/]$/, '');
  const [folder = own, inner] = own.split(/[\\/]node_modules[\\/]/);
  return { folder, isDependency: inner !== undefined };
}
