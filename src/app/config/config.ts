import type { z } from 'zod';
import type { ConfiguredChat } from '../../adapters/llm/chat.js';
import type { ConfiguredEmbedder } from '../../adapters/llm/embedder.js';
import { SOURCE_NAME } from '../../model/paths.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import type { ConfiguredSource, Settings, SourceType } from '../../sources/source-type.js';
import { nearest, suggest } from '../../support/nearest.js';
import { type Problem, problemOf } from '../../support/problems.js';
import { configuredChat, configuredEmbedder } from './model-settings.js';
import { type Part, partOf } from './parts.js';
import { configSchema, sourceSchema } from './schema.js';
import { configuredSource, type Origin, resolvePath } from './source-settings.js';
import { type ConfiguredStore, configuredStore, isPostgresUrl } from './store-settings.js';
import { type ConfiguredToken, configuredTokens } from './token-settings.js';
import type { Judge, Trust } from './trust.js';

export interface Config extends Omit<z.output<typeof configSchema>, 'store' | 'sources' | 'models' | 'tokens'> {
  /** The file that it came from, if any. */
  file?: string;
  /** Relative paths start here. */
  folder: string;
  /** As the file has it. */
  written: Settings;
  /** What this process trusts of that file, and of later edits to it. */
  trust?: Trust;
  /** Each part as it is written, and as it is in use. One that lacks trust is not in use. */
  parts: Map<string, Part>;
  partsInUse: Map<string, Part>;
  /** The keys of the parts and restrictions that wait for `pinax trust`. */
  waiting: string[];
  /** Whether it has tokens, or may have had them before a mistake. */
  needsTokens: boolean;
  store: ConfiguredStore;
  sources: ConfiguredSource[];
  tokens: ConfiguredToken[];
  models: { chat?: ConfiguredChat; tools?: ConfiguredChat; embeddings?: ConfiguredEmbedder };
}

type Refuse = (problem: Problem) => never;

/** Checks a configuration, makes its paths absolute, and leaves each part only what `judge` trusts it with. */
export function buildConfig(written: unknown, folder: string, judge: Judge, refuse: Refuse): Config {
  const parsed = configSchema.safeParse(written);
  if (!parsed.success) refuse(problemOf(parsed.error, configSchema, written));
  const { sources, models, tokens, store, allowed_hosts, ask, enrich, audit, ...rest } = parsed.data;
  const reviewed = { parts: new Map<string, Part>(), partsInUse: new Map<string, Part>(), waiting: [] as string[] };

  /** `reachesOut` says that it starts a program, uses the network or lets someone in. */
  function review<Given extends Settings>(key: string, settings: Given, reachesOut = false): [Given, Origin] {
    const path = typeof settings.path === 'string' ? resolvePath(folder, settings.path) : undefined;
    const part = partOf(key, settings, reachesOut, path);
    const { isTrusted, kept } = judge(key, part);
    reviewed.parts.set(key, part);
    if (isTrusted) reviewed.partsInUse.set(key, { ...part, restrictions: { ...part.restrictions, ...kept } });
    const keptKeys = Object.keys(kept).map((name) => (name === key ? key : `${key}.${name}`));
    reviewed.waiting.push(...(isTrusted ? keptKeys : [key]));
    return [
      { ...settings, ...kept },
      { folder, isTrusted },
    ];
  }

  const configuredSources = Object.entries(sources).map(([name, settings]) => {
    const refuseSource: Refuse = (problem) => refuse({ ...problem, path: ['sources', name, ...problem.path] });
    const [type, checked] = checkSource(name, settings, refuseSource);
    return configuredSource(name, type, ...review(`sources.${name}`, checked, type.isServer));
  });
  const [hosts, hostsOrigin] = review('allowed_hosts', { allowed_hosts }, allowed_hosts.length > 0);
  return {
    ...rest,
    folder,
    written: written as Settings,
    sources: configuredSources,
    store: configuredStore(store, review('store', { store }, isPostgresUrl(store))[1]),
    models: {
      chat: models.chat && configuredChat(...review('models.chat', models.chat, true)),
      tools: models.tools && configuredChat(...review('models.tools', models.tools, true)),
      embeddings: models.embeddings && configuredEmbedder(...review('models.embeddings', models.embeddings, true)),
    },
    tokens: configuredTokens(
      Object.entries(tokens).map(([name, token]) => [name, ...review(`tokens.${name}`, token, true)]),
    ),
    needsTokens: Object.keys(tokens).length > 0,
    allowed_hosts: hostsOrigin.isTrusted ? hosts.allowed_hosts : [],
    ask: review('ask', ask)[0],
    enrich: review('enrich', enrich)[0],
    audit: review('audit', audit)[0],
    ...reviewed,
  };
}

/** What to tell the user, if some of the configuration is not in force. */
function checkSource(
  name: string,
  written: Settings,
  refuse: Refuse,
): [SourceType, z.output<ReturnType<typeof sourceSchema>>] {
  if (!SOURCE_NAME.test(name)) {
    refuse({ path: [], message: "is not a source's name", hint: 'Use only letters, digits, `_` and `-`.' });
  }
  const typeNames = SOURCE_TYPES.map((known) => known.name);
  if (written.type === undefined) {
    const [slip] = nearest('type', Object.keys(written));
    if (slip) refuse({ path: [slip], message: 'is not a known key', hint: 'Did you mean "type"?' });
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
