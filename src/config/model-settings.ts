import { hashOf } from '../core/hash.js';
import { type ConfiguredEmbedder, DEFAULT_LOCAL_MODEL, type EmbeddingSettings } from '../llm/embedder.js';
import { type Origin, resolvePath, untrusted } from './source-settings.js';
import { expandVariables } from './variables.js';

/** A model that lacks trust or a variable is configured all the same, and fails when it is opened. */
export function configuredEmbedder(written: EmbeddingSettings, origin: Origin): ConfiguredEmbedder {
  const isUntrusted = !origin.isTrusted();
  let settings = written;
  let obstacle: unknown;
  try {
    if (isUntrusted) throw untrusted();
    settings = expandVariables(written, origin.folder) as EmbeddingSettings;
  } catch (error) {
    obstacle = error;
  }
  const { provider, model = DEFAULT_LOCAL_MODEL, base_url } = settings;
  const isLocal = provider === 'local';
  return {
    id: hashOf(JSON.stringify([provider, model, base_url])).slice(0, 12),
    isLocal,
    revision: hashOf(JSON.stringify([settings, obstacle])),
    isUntrusted,
    async open(signal) {
      if (obstacle) throw obstacle;
      if (!isLocal) return (await import('../llm/openai-embedder.js')).openaiEmbedder(settings);
      const { localEmbedder } = await import('../llm/local-embedder.js');
      return localEmbedder(/^(?:[.~/\\]|\w:)/.test(model) ? resolvePath(origin.folder, model) : model, signal);
    },
  };
}
