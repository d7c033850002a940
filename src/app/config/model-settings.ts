import type { ChatSettings, ConfiguredChat } from '../../adapters/llm/chat.js';
import { type ConfiguredEmbedder, DEFAULT_LOCAL_MODEL, type EmbeddingSettings } from '../../adapters/llm/embedder.js';
import { hashOf } from '../../support/hash.js';
import { type Origin, resolvePath, untrusted } from './source-settings.js';
import { expandVariables } from './variables.js';

/** A model that lacks trust or a variable is configured all the same, and fails when it is opened. */
function expanded<Settings>(written: Settings, origin: Origin): { settings: Settings; obstacle?: unknown } {
  if (!origin.isTrusted) return { settings: written, obstacle: untrusted() };
  try {
    return { settings: expandVariables(written, origin.folder) as Settings };
  } catch (obstacle) {
    return { settings: written, obstacle };
  }
}

export function configuredChat(written: ChatSettings, origin: Origin): ConfiguredChat {
  const { settings, obstacle } = expanded(written, origin);
  return {
    id: hashOf(JSON.stringify([settings.provider, settings.model, settings.base_url])).slice(0, 12),
    async open() {
      if (obstacle) throw obstacle;
      return (await import('../../adapters/llm/streaming-chat.js')).streamingChat(settings);
    },
  };
}

export function configuredEmbedder(written: EmbeddingSettings, origin: Origin): ConfiguredEmbedder {
  const { settings, obstacle } = expanded(written, origin);
  const { provider, model = DEFAULT_LOCAL_MODEL, base_url } = settings;
  const isLocal = provider === 'local';
  return {
    id: hashOf(JSON.stringify([provider, model, base_url])).slice(0, 12),
    isLocal,
    revision: hashOf(JSON.stringify([settings, obstacle])),
    async open(signal) {
      if (obstacle) throw obstacle;
      if (!isLocal) return (await import('../../adapters/llm/openai-embedder.js')).openaiEmbedder(settings);
      const { localEmbedder } = await import('../../adapters/llm/local-embedder.js');
      return localEmbedder(/^(?:[.~/\\]|\w:)/.test(model) ? resolvePath(origin.folder, model) : model, signal);
    },
  };
}
