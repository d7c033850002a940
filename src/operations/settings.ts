import type { ConfiguredChat } from '../adapters/llm/chat.js';
import type { AskSettings } from '../ask/settings.js';
import type { CheckSettings } from '../catalog/checks/settings.js';
import type { ConfiguredSource } from '../sources/source-type.js';
import { listed } from '../support/wording.js';

/** The notes folder and its name as a source, or the reason why there is none. */
export type NotesSettings = { source: string; folder: string } | { source?: undefined; whyOff: string };

/** The part of the configuration that operations read. */
export interface OperationSettings {
  /** All sources, including those that the caller may not see. */
  sources: ConfiguredSource[];
  models: { chat?: ConfiguredChat; tools?: ConfiguredChat };
  notes: NotesSettings;
  ask: AskSettings;
  enrich: { enabled: boolean; max_calls_per_day: number };
  audit: { retention_days: number };
  validate: CheckSettings;
  /** The keys of the settings that wait for `pinax trust`. */
  waiting: string[];
}

export function awaitingTrust({ waiting }: OperationSettings): string | undefined {
  if (waiting.length === 0) return undefined;
  return `These settings wait until you have looked them over and run \`pinax trust\`: ${listed(waiting)}.`;
}
