import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { DenyList } from '../../model/access.js';
import { PinaxError } from '../../model/errors.js';
import { holdsKindWith } from '../../model/kinds.js';
import type { GlobLists, SourceFacts } from '../../model/mentions.js';
import type { ProfileMode } from '../../model/profile.js';
import type { Globs } from '../../model/source.js';
import type { ToolPolicy } from '../../model/tool.js';
import type { ConfiguredSource, Settings, SourceType } from '../../sources/source-type.js';
import { isSql } from '../../sql/dialect.js';
import { hashOf } from '../../support/hash.js';
import { masking } from '../../support/masking.js';
import { isRecord, listOf } from '../../support/records.js';
import { parseAddress, splitPassword } from '../../support/urls.js';
import { expandVariables, valueOfVariable, variablesIn } from './variables.js';

/** Where a part of a configuration comes from. */
export interface Origin {
  /** Relative paths start here. */
  folder: string;
  /** Whether this part of it may start its program, contact its server and read its variables. */
  isTrusted: boolean;
}

const FILE_IN_URL = /(?<=[?&](?:ssl-?(?:rootcert|ca|cert|key)|tls\w+File)=)(?!system(?:&|$))[^&]+/g;

type Written = Settings & GlobLists;

export function resolvePath(folder: string, path: string): string {
  return resolve(folder, path.replace(/^~(?=$|[\\/])/, homedir));
}

/** A source that lacks trust or a variable is configured all the same. It fails when it is opened, and alone. */
export function configuredSource(name: string, type: SourceType, written: Written, origin: Origin): ConfiguredSource {
  const isUntrusted = !origin.isTrusted;
  let settings = written;
  let obstacle: unknown;
  try {
    if (isUntrusted) throw untrusted();
    settings = completed(expandVariables(written, origin.folder) as Written, origin.folder);
  } catch (error) {
    obstacle = error;
  }
  // The fingerprint is stored, and a password could be guessed from its hash.
  const unexpanded = Object.fromEntries(type.secretKeys?.map((key) => [key, written[key]]) ?? []);
  const { password: _, url, ...rest }: Settings = { ...settings, ...unexpanded };
  const identity = [
    name,
    type.version,
    rest,
    typeof url === 'string' && splitPassword(url).url,
    obstacle !== undefined,
  ];
  const secrets = obstacle
    ? []
    : variablesIn(written).flatMap((variable) => valueOfVariable(variable, origin.folder) ?? []);
  let compiled: Promise<Globs> | undefined;
  const globs = (): Promise<Globs> => {
    compiled ??= import('../../model/globs.js').then(({ sourceGlobs }) => sourceGlobs(name, settings));
    return compiled;
  };
  return {
    name,
    type: type.name,
    kinds: type.kinds,
    profile: written.query !== false && !isUntrusted && ((written.profile as ProfileMode | undefined) ?? false),
    hasExclusions: written.include.length + written.exclude.length > 0,
    globs,
    dialect: type.dialect,
    isQueryable: type.dialect !== undefined && written.query !== false,
    deny: new DenyList(listOf(settings.deny).map(String)),
    facts: holdsKindWith(type, 'hasSchema') ? factsOf(type, settings) : undefined,
    tools: holdsKindWith(type, 'isCallable') ? toolPolicy(name, written, secrets) : undefined,
    isUntrusted,
    fingerprint: hashOf(JSON.stringify(identity)).slice(0, 16),
    revision: hashOf(JSON.stringify([identity, settings, obstacle])),
    async open() {
      if (obstacle) throw obstacle;
      return type.open(settings, { name, ...(await globs()), secrets });
    },
    async openDatabase() {
      if (obstacle) throw obstacle;
      if (!type.openDatabase) throw new PinaxError('invalid_input', `${name} is no database.`);
      return type.openDatabase(settings);
    },
  };
}

function factsOf({ dialect, uris }: SourceType, { url, include, exclude, hide }: Written): SourceFacts {
  const { host, port, database, user } = (uris && parseAddress(splitPassword(String(url)).url)) ?? {};
  const address = uris && {
    schemes: uris.schemes,
    host: host?.toLowerCase() ?? 'localhost',
    port: port ?? uris.port,
    defaultPort: uris.port,
    database: uris.pathsHaveDatabase ? undefined : (database ?? user ?? ''),
  };
  const engines = isSql(dialect) ? [dialect.name, ...dialect.aliases] : [];
  return { engines, defaultSchema: dialect?.defaultSchema, address, include, exclude, hide };
}

function toolPolicy(source: string, { workspace, allow_tools, headers }: Settings, secrets: string[]): ToolPolicy {
  const allowed = listOf(allow_tools).map(String);
  let fits: Promise<(path: string) => boolean> | undefined;
  return {
    workspace: String(workspace),
    allowed,
    withoutSecrets: masking([...secrets, ...Object.values<string>(Object(headers))]),
    async allows(path) {
      fits ??= import('../../model/globs.js').then(({ matcher }) => matcher(source, allowed, false));
      return (await fits)(path);
    },
  };
}

export function untrusted(): PinaxError {
  return new PinaxError(
    'forbidden',
    'This part of the configuration is new or has changed, and nobody has vouched for it. Look it over, then run `pinax trust`.',
  );
}

function completed(settings: Written, folder: string): Written {
  const { path, cwd, tls, url, password } = settings;
  const address = typeof url === 'string' ? splitPassword(url) : undefined;
  const files =
    isRecord(tls) && Object.entries(tls).map(([key, file]) => [key, file && resolvePath(folder, String(file))]);
  return {
    ...settings,
    ...(typeof path === 'string' && { path: resolvePath(folder, path) }),
    ...(typeof cwd === 'string' && { cwd: resolvePath(folder, cwd) }),
    ...(files && { tls: Object.fromEntries(files) }),
    ...(address && { url: withAbsoluteFiles(address.url, folder), password: password ?? address.password }),
  };
}

export function withAbsoluteFiles(url: string, folder: string): string {
  return url.replace(FILE_IN_URL, (file) => encodeURIComponent(resolvePath(folder, percentDecode(file))));
}
