import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Document, isMap, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { codeOf, messageOf, PinaxError } from '../core/errors.js';
import { describeProblem } from '../text/problems.js';
import { buildConfig, type Config } from './config.js';
import { isTrusted } from './trust.js';

export const CONFIG_NAME = 'pinax.yaml';

/** The nearest configuration file, from the working folder upward. */
export function findConfigFile(): string | undefined {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    if (existsSync(join(folder, CONFIG_NAME))) return join(folder, CONFIG_NAME);
    if (folder === dirname(folder)) return undefined;
  }
}

export function requireConfigFile(named: string | undefined): string {
  const file = named ?? findConfigFile();
  if (file !== undefined) return resolve(file);
  throw new PinaxError(
    'invalid_config',
    `There is no ${CONFIG_NAME} in this folder or above it.`,
    'Start one with `pinax add FOLDER` or `pinax add DATABASE`.',
  );
}

export function readConfigText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'it does not exist',
      EISDIR: 'it is a folder',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text',
    };
    throw new PinaxError('invalid_config', `Can't read ${file}: ${causes[codeOf(error)] ?? messageOf(error)}.`);
  }
}

export function loadConfig(named?: string): Config {
  return loadConfigFile(requireConfigFile(named), named !== undefined);
}

export function loadConfigFile(file: string, isNamed = false): Config {
  const text = readConfigText(file);
  return { ...parseConfig(file, text, () => isNamed || isTrusted(file, text)).config, isNamed };
}

export function parseConfig(
  file: string,
  text: string,
  isTrusted = (): boolean => false,
): { config: Config; document: Document } {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const refuse = (offset: number, message: string, hint?: string): never => {
    throw new PinaxError('invalid_config', `${file}:${lineCounter.linePos(offset).line || 1}: ${message}`, hint);
  };
  const [error] = document.errors;
  // The parser's own words may quote the line, and so a password.
  if (error) refuse(error.pos[0], `This is not valid YAML: ${error.message.split(/[:"]/)[0]?.trim()}.`);

  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document))
        refuse(alias.range?.[0] ?? 0, `YAML reads *${alias.source} as an alias.`, 'Put a glob in quotes.');
    },
  });

  let written: unknown;
  try {
    // A key with nothing after it counts as absent, but a source with nothing in it is a mistake.
    const isSource = (key: unknown): boolean => document.hasIn(['sources', key]);
    written = document.toJS({ reviver: (key, value) => value ?? (isSource(key) ? {} : undefined) }) ?? {};
  } catch (aliasError) {
    refuse(0, `This is not valid YAML: ${messageOf(aliasError)}.`);
  }
  const config = buildConfig(written, { folder: dirname(file), isTrusted }, (problem) =>
    refuse(offsetOf(document, problem.path), describeProblem(problem, 'The configuration'), problem.hint),
  );
  return { config: { ...config, file }, document };
}

/** Where the deepest of these keys that is there stands. */
function offsetOf(document: Document, path: string[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    if (isScalar(pair?.key)) offset = pair.key.range?.[0] ?? offset;
    node = pair?.value;
  }
  return offset;
}
