import { dirname, isAbsolute, relative, sep } from 'node:path';
import type { Document, YAMLMap } from 'yaml';
import { accessSettings } from '../../model/access.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { SOURCE_NAME } from '../../model/paths.js';
import type { ProfileMode } from '../../model/profile.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import { type Imported, type Launch, Secret, type Settings } from '../../sources/source-type.js';
import { isRecord } from '../../support/records.js';
import { splitPassword } from '../../support/urls.js';
import { editSources, keyOf } from './edit-file.js';
import { commonSourceKeys } from './schema.js';
import { forgetSecret, lineFor, storeSecret } from './secrets.js';
import { resolvePath } from './source-settings.js';
import { importTarget, recognizeTarget, suitedName, unusedName } from './targets.js';
import { expandVariables, variablesIn } from './variables.js';

export interface Questions {
  password(): Promise<string | undefined>;
  /** `isFile` tells which mode it would have without an answer. */
  profile(isFile: boolean): Promise<ProfileMode>;
}

export interface NewSource {
  target: string;
  name?: string;
  type?: string;
  include?: string[];
  exclude?: string[];
  hide?: string[];
  deny?: string[];
  profile?: ProfileMode;
  launch?: Launch;
  /** Someone to ask what the target leaves open. */
  ask?: Questions;
}

/** Writes a target's sources into the configuration. One that is there already gains the new globs. */
export async function addSources(file: string, source: NewSource): Promise<{ names: string[]; notes: string[] }> {
  if (source.name !== undefined && !SOURCE_NAME.test(source.name)) {
    throw new PinaxError(
      'invalid_input',
      `"${source.name}" can't be a source's name.`,
      'Use only letters, digits, `_` and `-`.',
    );
  }
  const imported = await importTarget(source, dirname(file));
  if (!imported) return { names: [await addRecognized(file, source)], notes: [] };
  if (source.name !== undefined && imported.sources.length > 1)
    throw new PinaxError('invalid_input', `${source.target} has several servers, which can't share one --name.`);
  const { notes } = imported;
  const sources = imported.sources.filter(({ name, settings }) => {
    const obstacle = obstacleIn(settings, dirname(file));
    if (obstacle) notes.push(`Skipped ${name}: ${obstacle}`);
    return !obstacle;
  });
  return { names: sources.length > 0 ? addImported(file, { sources, notes }, source) : [], notes };
}

/** Why a secret in these settings could not be stored. */
function obstacleIn(value: unknown, folder: string): string | undefined {
  if (!(value instanceof Secret))
    return typeof value === 'object'
      ? Object.values(value ?? {})
          .map((item) => obstacleIn(item, folder))
          .find(Boolean)
      : undefined;
  try {
    const fits = lineFor('NAME', String(expandVariables(value.value, folder)));
    return fits ? undefined : `its ${value.label} has every kind of quote. Make it a variable of the environment.`;
  } catch (error) {
    return messageOf(error);
  }
}

async function addRecognized(file: string, source: NewSource): Promise<string> {
  const { name: suited, settings } = await recognizeTarget(source.target, source.type);
  const folder = dirname(file);
  const isDatabase = SOURCE_TYPES.some((type) => type.name === settings.type && type.dialect);
  const password = settings.password ?? (settings.url ? await source.ask?.password() : undefined);
  const profile = source.profile ?? (isDatabase ? await source.ask?.profile(!settings.url) : undefined);
  return editSources(file, (sources, document) => {
    const written = writtenSources(sources, document);
    const isSame = ({ path, url }: Settings): boolean =>
      typeof url === 'string'
        ? splitPassword(url).url === settings.url
        : typeof path === 'string' && resolvePath(folder, path) === settings.path;
    const name =
      source.name ?? [...written].find(([, other]) => isSame(other))?.[0] ?? unusedName(suited, [...written.keys()]);
    const existing = written.get(name);
    if (existing && !isSame(existing)) throw nameTaken(name);
    if (typeof settings.path === 'string') settings.path = portablePath(folder, settings.path, source.target);
    const key = keyOf(sources, name);
    if (!existing) sources.set(key, document.createNode({ ...settings, password: undefined }));
    if (typeof password === 'string' && password !== '') {
      // A variable that the user wrote in the URL stays one.
      const variable = /^\$\{\w+\}$/.test(password)
        ? password
        : storeSecret(folder, name, new Secret('password', password), variablesIn(existing?.password));
      sources.setIn([key, 'password'], document.createNode(variable));
    }
    if (profile !== undefined) sources.setIn([key, 'profile'], profile);
    addGlobs(sources, document, name, source);
    return name;
  });
}

/** A server that is there already takes its newer settings and secrets, and keeps what only Pinax knows of it. */
function addImported(file: string, imported: Imported, source: NewSource): string[] {
  const folder = dirname(file);
  return editSources(file, (sources, document) => {
    const written = writtenSources(sources, document);
    const names: string[] = [];
    for (const { name: typed, settings } of imported.sources) {
      const others = [...written].filter(([, other]) => targetOf(other) !== targetOf(settings)).map(([name]) => name);
      if (source.name !== undefined && others.includes(source.name)) throw nameTaken(source.name);
      const name =
        source.name ?? unusedName(SOURCE_NAME.test(typed) ? typed : suitedName(typed), [...others, ...names]);
      let former = variablesIn(written.get(name));
      const withoutSecrets = (_: string, value: unknown): unknown => {
        if (!(value instanceof Secret)) return value;
        const variable = storeSecret(
          folder,
          name,
          new Secret(value.label, String(expandVariables(value.value, folder))),
          former,
        );
        former = former.filter((other) => !variablesIn(variable).includes(other));
        return variable;
      };
      const key = keyOf(sources, name);
      if (!written.has(name)) sources.set(key, document.createNode({}));
      for (const [setting, value] of Object.entries(JSON.parse(JSON.stringify(settings, withoutSecrets))))
        sources.setIn([key, setting], document.createNode(value, { flow: Array.isArray(value) }));
      addGlobs(sources, document, name, source);
      names.push(name);
    }
    return names;
  });
}

/** What tells one server from another, with any secret as a blank. */
function targetOf({ type, command, args = [], url }: Settings): string {
  return JSON.stringify([type, command, args, url], (_, value) =>
    value instanceof Secret || (typeof value === 'string' && /^\$\{\w+\}$/.test(value)) ? '' : value,
  );
}

function writtenSources(sources: YAMLMap, document: Document): Map<string, Settings> {
  return new Map(Object.entries<Settings>(sources.toJS(document)).filter(([, value]) => isRecord(value)));
}

function addGlobs(sources: YAMLMap, document: Document, name: string, source: NewSource): void {
  const existing = writtenSources(sources, document).get(name);
  for (const list of ['include', 'exclude', 'hide', 'deny'] as const) {
    if (!source[list]?.length) continue;
    const globs = [
      ...new Set([
        ...{ ...commonSourceKeys, ...accessSettings }[list].parse(existing?.[list] ?? undefined),
        ...source[list],
      ]),
    ];
    sources.setIn([keyOf(sources, name), list], document.createNode(globs, { flow: true }));
  }
}

function nameTaken(name: string): PinaxError {
  return new PinaxError(
    'conflict',
    `Another source is named "${name}".`,
    `Choose another --name, or run \`pinax remove ${name}\` first.`,
  );
}

/** The secrets that only this source used go with it. */
export function removeSource(file: string, name: string): void {
  const unused = editSources(file, (sources, document) => {
    const before = variablesIn(document.toJS());
    sources.delete(keyOf(sources, name));
    const after = variablesIn(document.toString());
    return before.filter((variable) => !after.includes(variable));
  });
  for (const variable of unused) forgetSecret(dirname(file), variable);
}

/** Relative where the target moves with the configuration, or was given so. */
function portablePath(folder: string, location: string, target: string): string {
  const way = relative(folder, location).split(sep).join('/');
  const outside = way === '..' || way.startsWith('../');
  if (isAbsolute(way) || (outside && isAbsolute(target))) return location;
  return outside ? way : `./${way}`;
}
