import { existsSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { type Document, isMap, isScalar, type YAMLMap } from 'yaml';
import { messageOf, PinaxError } from '../core/errors.js';
import { SOURCE_NAME } from '../core/paths.js';
import { isRecord } from '../core/records.js';
import type { Settings } from '../core/source.js';
import { splitPassword } from '../core/urls.js';
import { parseConfig, readConfigText } from './file.js';
import { commonSourceKeys } from './schema.js';
import { forgetSecret, storePassword } from './secrets.js';
import { resolvePath } from './source-settings.js';
import { recognizeTarget, unusedName } from './targets.js';
import { isTrusted, trust } from './trust.js';
import { variablesIn } from './variables.js';

export interface Questions {
  password(): Promise<string | undefined>;
  profile(): Promise<boolean>;
}

export interface NewSource {
  target: string;
  name?: string;
  type?: string;
  include?: string[];
  exclude?: string[];
  profile?: boolean;
  /** Someone to ask what a server's URL leaves open. */
  ask?: Questions;
}

/** Writes a source into the configuration, and returns its name. A target that is there already gains the new globs. */
export async function addSource(file: string, source: NewSource): Promise<string> {
  if (source.name !== undefined && !SOURCE_NAME.test(source.name)) {
    throw new PinaxError(
      'invalid_input',
      `"${source.name}" can't be a source's name.`,
      'Use only letters, digits, `_` and `-`.',
    );
  }
  const { name: suited, settings } = await recognizeTarget(source.target, source.type);
  const folder = dirname(file);
  const ask = settings.url ? source.ask : undefined;
  const password = settings.password ?? (await ask?.password());
  const profile = source.profile ?? (await ask?.profile());
  return edit(file, (sources, document) => {
    const written = new Map(Object.entries<Settings>(sources.toJS(document)).filter(([, value]) => isRecord(value)));
    const isSame = ({ path, url }: Settings): boolean =>
      typeof url === 'string'
        ? splitPassword(url).url === settings.url
        : typeof path === 'string' && resolvePath(folder, path) === settings.path;
    const name =
      source.name ?? [...written].find(([, other]) => isSame(other))?.[0] ?? unusedName(suited, [...written.keys()]);
    const existing = written.get(name);
    if (existing && !isSame(existing)) {
      throw new PinaxError(
        'conflict',
        `Another source is named "${name}".`,
        `Choose another --name, or run \`pinax remove ${name}\` first.`,
      );
    }
    if (typeof settings.path === 'string') settings.path = portablePath(folder, settings.path, source.target);
    const key = keyOf(sources, name);
    if (!existing) sources.set(key, document.createNode({ ...settings, password: undefined }));
    if (typeof password === 'string' && password !== '') {
      // A variable that the user wrote in the URL stays one.
      const variable = /^\$\{\w+\}$/.test(password)
        ? password
        : storePassword(folder, name, password, existing?.password);
      sources.setIn([key, 'password'], document.createNode(variable));
    }
    if (profile !== undefined) sources.setIn([key, 'profile'], profile);
    for (const list of ['include', 'exclude'] as const) {
      if (!source[list]?.length) continue;
      const globs = [...new Set([...commonSourceKeys[list].parse(existing?.[list] ?? undefined), ...source[list]])];
      sources.setIn([key, list], document.createNode(globs, { flow: true }));
    }
    return name;
  });
}

/** The secrets that only this source used go with it. */
export function removeSource(file: string, name: string): void {
  const unused = edit(file, (sources, document) => {
    const before = variablesIn(document.toJS());
    sources.delete(keyOf(sources, name));
    const after = variablesIn(document.toString());
    return before.filter((variable) => !after.includes(variable));
  });
  for (const variable of unused) forgetSecret(dirname(file), variable);
}

/** YAML reads a name such as `2024` as a number. */
function keyOf(sources: YAMLMap, name: string): unknown {
  const keys = sources.items.map(({ key }) => (isScalar(key) ? key.value : key));
  return keys.find((key) => String(key) === name) ?? name;
}

/** Relative where the target moves with the configuration, or was given so. */
function portablePath(folder: string, location: string, target: string): string {
  const way = relative(folder, location).split(sep).join('/');
  const outside = way === '..' || way.startsWith('../');
  if (isAbsolute(way) || (outside && isAbsolute(target))) return location;
  return outside ? way : `./${way}`;
}

/** Keeps comments and line endings, and writes nothing that would not load. */
function edit<Result>(file: string, change: (sources: YAMLMap, document: Document) => Result): Result {
  const before = existsSync(file) ? readConfigText(file) : '';
  // A file that needs no trust has nothing in it that a stranger could misuse.
  const wasHarmless = !parseConfig(file, before).config.sources.some((source) => source.isUntrusted);
  const staysTrusted = wasHarmless || isTrusted(file, before);
  const { document } = parseConfig(file, before.replaceAll('\r\n', '\n'));
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const written = document.get('sources', true);
  const sources = isMap(written) ? written : document.createNode({});
  if (isScalar(written)) sources.commentBefore = [written.commentBefore, written.comment].filter(Boolean).join('\n');
  if (sources.items.length === 0) sources.flow = false;
  document.set('sources', sources);

  const result = change(sources, document);
  try {
    const after = document.toString({ lineWidth: 0 });
    const needsTrust = parseConfig(file, after).config.sources.some((source) => source.isUntrusted);
    const saved = before.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
    writeFileAtomic.sync(file, saved);
    if (needsTrust && staysTrusted) trust(file, saved);
  } catch (error) {
    throw error instanceof PinaxError
      ? error
      : new PinaxError('invalid_config', `Can't write ${file}: ${messageOf(error)}.`);
  }
  return result;
}
