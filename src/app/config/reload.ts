import { messageOf, PinaxError } from '../../model/errors.js';
import type { Settings } from '../../sources/source-type.js';
import { isRecord } from '../../support/records.js';
import { buildConfig, type Config } from './config.js';
import { parseConfig, parseYaml, readConfigText } from './file.js';
import { grantsAccess } from './parts.js';
import { TRUST_ALL } from './trust.js';
import { readGrants } from './trust-record.js';

/**
 * Reads the file again, and says what is wrong with it, if anything. A part with a mistake keeps its last good
 * settings and takes only its new restrictions, while the rest takes effect. `tokens` and `openid` are the exception:
 * a section that can't be read lets nobody in, because the edit may have revoked something.
 */
export function reloadConfig(former: Config): { config: Config; mistake?: string } {
  const { file = '', trust, sync, store, allowed_hosts } = former;
  let text = '';
  let config: Config;
  let mistake: string | undefined;
  try {
    text = readConfigText(file);
    const isApproved = trust?.update(readGrants(file));
    config = parseConfig(file, text, trust?.check ?? TRUST_ALL).config;
    if (isApproved) trust?.revokeUnrecorded(config.parts);
  } catch (error) {
    mistake = messageOf(error);
    config = withBrokenPartsRestored(former, text) ?? {
      ...former,
      tokens: [],
      openid: undefined,
      needsTokens: former.needsTokens || /tokens|openid/.test(text),
    };
  }
  trust?.accept(config.partsInUse);
  // A change to `sync`, `store` or `allowed_hosts` needs a restart.
  return { config: { ...config, file, trust, sync, store, allowed_hosts }, mistake };
}

/** Builds the configuration with each broken part put back as it was. Returns nothing if the text is not even YAML. */
function withBrokenPartsRestored(former: Config, text: string): Config | undefined {
  const { file = '', folder, trust } = former;
  let hasBrokenTokens = false;
  try {
    const { written } = parseYaml(file, text);
    if (!isRecord(written) || text === '') return undefined;
    // Each round restores one broken part: first with its new restrictions, and if they are the mistake, without.
    const rounds = new Map<string, number>();
    for (;;) {
      let broken: string[] = [];
      try {
        const config = buildConfig(written, folder, trust?.check ?? TRUST_ALL, ({ path }) => {
          broken = path.slice(0, path[0] === 'sources' ? 2 : 1);
          throw new PinaxError('invalid_config', 'A part has a mistake.');
        });
        return { ...config, needsTokens: config.needsTokens || hasBrokenTokens };
      } catch {
        const key = broken.join('.');
        const round = rounds.get(key) ?? 0;
        if (broken.length === 0 || round > 1) return undefined;
        rounds.set(key, round + 1);
        const restrictions = round === 0 ? Object.keys(former.parts.get(key)?.restrictions ?? {}) : [];
        hasBrokenTokens ||= grantsAccess(key);
        restore(written, grantsAccess(key) ? {} : former.written, broken, restrictions);
      }
    }
  } catch {
    return undefined;
  }
}

/** Sets the value at a path of keys to what it was in `former`, except for the keys in it that are `spared`. */
function restore(
  written: Settings,
  former: Settings | undefined,
  [key = '', ...rest]: string[],
  spared: string[],
): void {
  const now = written[key];
  const before = former?.[key];
  if (rest.length > 0 && isRecord(now)) restore(now, isRecord(before) ? before : undefined, rest, spared);
  else if (before === undefined) delete written[key];
  else if (!isRecord(before) || !isRecord(now)) written[key] = before;
  else
    written[key] = { ...before, ...Object.fromEntries(Object.entries(now).filter(([name]) => spared.includes(name))) };
}
