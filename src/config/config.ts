import type { z } from 'zod';
import { SOURCE_NAME } from '../core/paths.js';
import type { ConfiguredSource, Settings } from '../core/source.js';
import type { ConfiguredChat } from '../llm/chat.js';
import type { ConfiguredEmbedder } from '../llm/embedder.js';
import { SOURCE_TYPES } from '../sources/registry.js';
import { nearest, suggest } from '../text/nearest.js';
import { type Problem, problemOf } from '../text/problems.js';
import { configuredChat, configuredEmbedder } from './model-settings.js';
import { configSchema, sourceSchema } from './schema.js';
import { configuredSource, type Origin } from './source-settings.js';
import { type ConfiguredStore, configuredStore } from './store-settings.js';
import { type ConfiguredToken, configuredTokens } from './token-settings.js';

export interface Config extends Omit<z.output<typeof configSchema>, 'store' | 'sources' | 'models' | 'tokens'> {
  /** The file that it came from, if any. */
  file?: string;
  /** Whether the user named that file, and so trusts it for this run. */
  isNamed?: boolean;
  /** Whether any of it waits for `pinax trust`. */
  isUntrusted: boolean;
  store: ConfiguredStore;
  sources: ConfiguredSource[];
  tokens: ConfiguredToken[];
  models: { chat?: ConfiguredChat; tools?: ConfiguredChat; embeddings?: ConfiguredEmbedder };
}

type Refuse = (problem: Problem) => never;

/** Checks a configuration, and makes its paths absolute. */
export function buildConfig(written: unknown, origin: Origin, refuse: Refuse): Config {
  const parsed = configSchema.safeParse(written);
  if (!parsed.success) refuse(problemOf(parsed.error, configSchema, written));
  const { sources, models, ...rest } = parsed.data;
  const store = configuredStore(rest.store, origin);
  const configured = Object.entries(sources).map(([name, settings]) =>
    configureSource(name, settings, origin, (problem) =>
      refuse({ ...problem, path: ['sources', name, ...problem.path] }),
    ),
  );
  const [chat, tools] = [models.chat, models.tools].map((model) => model && configuredChat(model, origin));
  const embeddings = models.embeddings && configuredEmbedder(models.embeddings, origin);
  return {
    ...rest,
    models: { chat, tools, embeddings },
    store,
    tokens: configuredTokens(rest.tokens, origin),
    isUntrusted:
      [store, ...configured, chat, tools, embeddings].some((part) => part?.isUntrusted) ||
      (rest.allowed_hosts.length + Object.keys(rest.tokens).length > 0 && !origin.isTrusted()),
    sources: configured,
  };
}

function configureSource(name: string, written: Settings, origin: Origin, refuse: Refuse): ConfiguredSource {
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

  return configuredSource(name, type, parsed.data, origin);
}
