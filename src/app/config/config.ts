// Turns `pinax.yaml` into a `Config`, and keeps that up to date. Start with `buildConfig` below. `file.ts` finds and
// parses the file, `trust.ts` decides how much of it is in force, and `edit.ts` is behind `pinax add`. What is special
// to a source type lies in that type's folder, not here.
import type { z } from 'zod';
import type { ConfiguredChat } from '../../adapters/llm/chat.js';
import type { ConfiguredEmbedder } from '../../adapters/llm/embedder.js';
import { isSourceName } from '../../model/paths.js';
import type { NotesSettings } from '../../operations/settings.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import type { ConfiguredSource, Settings, SourceType } from '../../sources/source-type.js';
import { nearest, suggest } from '../../support/nearest.js';
import { type Problem, problemOf } from '../../support/problems.js';
import { configuredChat, configuredEmbedder } from './model-settings.js';
import { configuredNotes, isOutOfBounds, notesLocation, withoutNotes } from './notes-settings.js';
import { type ConfiguredOpenId, configuredOpenId } from './openid-settings.js';
import { type Part, partOf, sectionOf } from './parts.js';
import { rulesOfSection, rulesOfSource } from './restrictions.js';
import { commonSourceKeys, configSchema, sourceSchema } from './schema.js';
import { configuredSource, type Origin, resolvePath } from './source-settings.js';
import { type ConfiguredStore, configuredStore, isPostgresUrl } from './store-settings.js';
import { type ConfiguredToken, configuredTokens } from './token-settings.js';
import type { Trust, TrustCheck } from './trust.js';

export interface Config
  extends Omit<z.output<typeof configSchema>, 'store' | 'sources' | 'notes' | 'models' | 'tokens' | 'openid'> {
  /** The file that the configuration came from, if any. */
  file?: string;
  /** Relative paths start here. */
  folder: string;
  /** The file's content, before defaults and variables. */
  written: Settings;
  /** What this process trusts of that file, and of later edits to it. */
  trust?: Trust;
  /** Each part as it is written. */
  parts: Map<string, Part>;
  /** Each trusted part, with the restrictions that are in force. */
  partsInUse: Map<string, Part>;
  /** The keys of the parts and restrictions that wait for `pinax trust`. */
  waiting: string[];
  /** Whether the HTTP server requires a token. This stays true when a mistake makes the tokens unreadable. */
  needsTokens: boolean;
  store: ConfiguredStore;
  sources: ConfiguredSource[];
  notes: NotesSettings;
  tokens: ConfiguredToken[];
  openid?: ConfiguredOpenId;
  models: { chat?: ConfiguredChat; tools?: ConfiguredChat; embeddings?: ConfiguredEmbedder };
}

type Refuse = (problem: Problem) => never;

/** Checks a configuration, makes its paths absolute, and leaves each part only what `checkTrust` allows. */
export function buildConfig(written: unknown, folder: string, checkTrust: TrustCheck, refuse: Refuse): Config {
  const parsed = configSchema.safeParse(written);
  if (!parsed.success) refuse(problemOf(parsed.error, configSchema, written));
  const { sources, notes, models, tokens, openid, store, allowed_hosts, ask, enrich, audit, changes, ...rest } =
    parsed.data;
  const reviewed = { parts: new Map<string, Part>(), partsInUse: new Map<string, Part>(), waiting: [] as string[] };

  /**
   * Records a part, and returns its settings with the restrictions that are in force. See `partOf` for `isExternal`.
   */
  function review<Given extends Settings>(
    key: string,
    settings: Given,
    isExternal = false,
    rules = rulesOfSection(sectionOf(key)),
  ): [Given, Origin] {
    const path = typeof settings.path === 'string' ? resolvePath(folder, settings.path) : undefined;
    const part = partOf(settings, rules, isExternal, path);
    const { isTrusted, kept } = checkTrust(key, part, rules);
    reviewed.parts.set(key, part);
    if (isTrusted) reviewed.partsInUse.set(key, { ...part, restrictions: { ...part.restrictions, ...kept } });
    const keptKeys = Object.keys(kept).map((name) => (name === key ? key : `${key}.${name}`));
    reviewed.waiting.push(...(isTrusted ? keptKeys : [key]));
    return [
      { ...settings, ...kept },
      { folder, isTrusted },
    ];
  }

  const notesFolder = notesLocation(notes, folder);
  const taken: { name: string; pages?: Settings }[] = [];
  const configuredSources = Object.entries(sources).map(([name, settings]) => {
    const refuseSource: Refuse = (problem) => refuse({ ...problem, path: ['sources', name, ...problem.path] });
    const [type, checked] = checkSource(name, settings, refuseSource);
    const rules = rulesOfSource({ ...commonSourceKeys, ...type.settings });
    const [inForce, origin] = review(`sources.${name}`, checked, type.isServer, rules);
    const hasPages = type.name === 'markdown';
    taken.push({ name, pages: hasPages ? inForce : undefined });
    return configuredSource(name, type, hasPages ? withoutNotes(inForce, folder, notesFolder) : inForce, origin);
  });

  const databases = configuredSources.flatMap(({ name, dialect }) => (dialect ? name : []));
  for (const [name, { database }] of Object.entries(sources))
    if (typeof database === 'string' && !databases.includes(name) && !databases.includes(database))
      refuse({
        path: ['sources', name, 'database'],
        message: 'names no database source',
        hint: suggest(database, databases),
      });

  function reviewNotes(): NotesSettings {
    if (notes === false) return { whyOff: 'The configuration has `notes: false`.' };
    if (isOutOfBounds(notesFolder, folder) && !review('notes', { notes: notesFolder }, true)[1].isTrusted)
      return { whyOff: 'Their folder is hidden or outside the project. Look `notes` over, then run `pinax trust`.' };
    return configuredNotes(notesFolder, folder, taken);
  }

  const [hosts, hostsOrigin] = review('allowed_hosts', { allowed_hosts }, allowed_hosts.length > 0);
  return {
    ...rest,
    folder,
    written: written as Settings,
    sources: configuredSources,
    notes: reviewNotes(),
    store: configuredStore(store, review('store', { store }, isPostgresUrl(store))[1]),
    models: {
      chat: models.chat && configuredChat(...review('models.chat', models.chat, true)),
      tools: models.tools && configuredChat(...review('models.tools', models.tools, true)),
      embeddings: models.embeddings && configuredEmbedder(...review('models.embeddings', models.embeddings, true)),
    },
    tokens: configuredTokens(
      Object.entries(tokens).map(([name, token]) => [name, ...review(`tokens.${name}`, token, true)]),
    ),
    openid: openid && configuredOpenId(openid, review),
    needsTokens: Object.keys(tokens).length > 0 || openid !== undefined,
    allowed_hosts: hostsOrigin.isTrusted ? hosts.allowed_hosts : [],
    ask: review('ask', ask)[0],
    enrich: review('enrich', enrich)[0],
    audit: review('audit', audit)[0],
    changes: review('changes', changes)[0],
    ...reviewed,
  };
}

/** Finds a source's type, and checks its settings against that type's schema. */
function checkSource(
  name: string,
  written: Settings,
  refuse: Refuse,
): [SourceType, z.output<ReturnType<typeof sourceSchema>>] {
  if (!isSourceName(name)) {
    refuse({ path: [], message: "is not a source's name", hint: 'Use only letters, digits, `_` and `-`.' });
  }
  const typeNames = SOURCE_TYPES.map((known) => known.name);
  if (written.type === undefined) {
    const [misspelled] = nearest('type', Object.keys(written));
    if (misspelled) refuse({ path: [misspelled], message: 'is not a known key', hint: 'Did you mean "type"?' });
    refuse({ path: ['type'], message: 'is missing', hint: suggest('', typeNames) });
  }
  const type = SOURCE_TYPES.find((candidate) => candidate.name === written.type);
  if (!type)
    refuse({ path: ['type'], message: `can't be "${written.type}"`, hint: suggest(String(written.type), typeNames) });
  const schema = sourceSchema(type);
  const parsed = schema.safeParse(written);
  if (!parsed.success) refuse(problemOf(parsed.error, schema, written));

  return [type, parsed.data];
}
