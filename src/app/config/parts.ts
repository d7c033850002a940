import { existsSync, realpathSync } from 'node:fs';
import type { Settings } from '../../sources/source-type.js';
import { hashOf } from '../../support/hash.js';
import { listOf } from '../../support/records.js';
import { RESTRICTIONS } from './restrictions.js';
import { variablesIn } from './variables.js';

/** These change neither what is started or contacted, nor what is allowed. */
const HARMLESS =
  /_secs$|^(?:hide|format|workspace|category|infer_after_share|max_attempts|max_calls_per_day|context_tokens)$/;

/** One source, token, model or other section of a configuration, as far as trust is concerned. It holds no secret. */
export interface Part {
  /** Whether it starts a program, uses the network, reads a variable or lets someone in. */
  needsTrust: boolean;
  /** A hash of the settings that say which. */
  identity: string;
  restrictions: Settings;
  /** The file or folder of a source that has one. */
  location?: string;
}

export function sectionOf(key: string): string {
  return key.split('.', 1)[0] ?? key;
}

/** `key` is its place in the configuration, such as `sources.shop`. */
export function partOf(key: string, settings: Settings, reachesOut: boolean, path?: string): Part {
  const rules = RESTRICTIONS[sectionOf(key)] ?? {};
  const entries = Object.entries(settings);
  const variables = variablesIn(settings);
  const identifying = entries.filter(([name]) => !(name in rules) && !HARMLESS.test(name));
  return {
    needsTrust: reachesOut || variables.length > 0,
    identity: hashOf(JSON.stringify([identifying, variables])),
    restrictions: Object.fromEntries(entries.filter(([name]) => name in rules)),
    location: path && (existsSync(path) ? realpathSync(path) : path),
  };
}

/** Whether a source keeps anything from agents, beyond the defaults. */
export function isRestricted({ restrictions: { deny, exclude, include, query, profile } }: Part): boolean {
  return [deny, exclude, include].some((list) => listOf(list).length > 0) || query === false || profile === false;
}
