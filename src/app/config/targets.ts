import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import envPaths from 'env-paths';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import { fold } from '../../model/terms/terms.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import type { Imported, Launch, Settings } from '../../sources/source-type.js';
import { hashOf } from '../../support/hash.js';
import { suggest } from '../../support/nearest.js';
import { describeProblem } from '../../support/problems.js';
import { parseAddress, schemeOf, splitPassword } from '../../support/urls.js';
import { buildConfig, type Config } from './config.js';
import { resolvePath } from './source-settings.js';
import { TRUST_ALL } from './trust.js';

/** A source as the configuration would hold it, and a name that suits it. */
export interface RecognizedTarget {
  name: string;
  settings: Settings & { type: string };
}

/** Finds out what a user has named: a folder, a database file. */
export async function recognizeTarget(target: string, typeName?: string): Promise<RecognizedTarget> {
  const types = SOURCE_TYPES.filter((type) => typeName === undefined || type.name === typeName);
  if (typeName !== undefined && types.length === 0) {
    const hint = suggest(
      typeName,
      SOURCE_TYPES.map((type) => type.name),
    );
    throw new PinaxError('invalid_input', `There is no source type "${typeName}".`, hint);
  }
  if (target === '') throw new PinaxError('invalid_input', 'The target is empty.', 'For the working folder, give `.`.');
  const scheme = schemeOf(target);
  const location = locationOf(target);
  const takes = new Intl.ListFormat('en', { type: 'disjunction' }).format(types.map((type) => type.takes));
  if (!scheme && !existsSync(location))
    throw new PinaxError('not_found', `${location} does not exist.`, `Give ${takes}. A command comes after \`--\`.`);

  for (const type of types) {
    const settings = await type.recognize(scheme ? target : location).catch((error) => {
      throw codeOf(error).startsWith('E')
        ? new PinaxError('source_unavailable', `Can't read ${location}: ${messageOf(error)}.`)
        : error;
    });
    if (settings) return { name: nameFor(location), settings: { type: type.name, ...settings } };
  }
  throw new PinaxError('invalid_input', `${scheme ? `A ${scheme}:// URL` : location} is not ${takes}.`);
}

/** The sources of a type that imports them: for a command line, a JSON file, or a URL that no other type takes. */
export async function importTarget(
  {
    target,
    type: typeName,
    launch = { args: [], env: {}, headers: {} },
  }: { target: string; type?: string; launch?: Launch },
  folder: string,
): Promise<Imported | undefined> {
  const isLaunched = Object.values(launch).some((part) => Object.keys(part).length > 0);
  const isImplied = launch.args.length > 0 || /\.jsonc?$/i.test(target);
  const name = typeName ?? (schemeOf(target) ? (await recognizeTarget(target)).settings.type : undefined);
  const type = SOURCE_TYPES.find(
    (known) => known.import && (name === undefined ? isImplied || isLaunched : known.name === name),
  );
  if (!type && isLaunched)
    throw new PinaxError('invalid_input', `A ${name} source takes no arguments, --env or --header.`);
  const imported = await type?.import?.(target, launch, folder);
  for (const source of imported?.sources ?? []) source.settings = { type: type?.name, ...source.settings };
  return imported;
}

/** The same for every way of writing a target, and without its password. */
function locationOf(target: string): string {
  return schemeOf(target) ? splitPassword(target).url : resolvePath('.', target);
}

function nameFor(location: string): string {
  const scheme = schemeOf(location);
  return suitedName(scheme ? (parseAddress(location)?.database ?? scheme) : parse(location).name);
}

export function suitedName(typed: string): string {
  return (
    fold(typed)
      .replace(/[^a-z\d_-]+/g, '-')
      .replace(/^-|-$/g, '') || 'source'
  );
}

export function unusedName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}

/** A configuration without a file. The same targets get the same catalog, in the user's cache folder. */
export async function configForTargets(targets: readonly string[]): Promise<Config> {
  const locations = [...new Set(targets.map(locationOf))].sort();
  const sources = new Map<string, Settings>();
  for (const location of locations) {
    const { name, settings } = await recognizeTarget(
      targets.find((target) => locationOf(target) === location) ?? location,
    );
    sources.set(unusedName(name, [...sources.keys()]), settings);
  }
  const store = join(envPaths('pinax', { suffix: '' }).cache, `${hashOf(locations.join('\0'))}.db`);
  return buildConfig({ store, sources: Object.fromEntries(sources) }, '.', TRUST_ALL, (problem) => {
    throw new PinaxError('invalid_input', describeProblem(problem, 'The target'), problem.hint);
  });
}
