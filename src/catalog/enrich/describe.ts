// This folder adds to a table what its schema does not say. This file has a chat model describe the tables that have no
// comment, and `profile.ts` summarizes a sample of a table's rows.

import type { ConfiguredChat } from '../../adapters/llm/chat.js';
import { promptMeasure } from '../../adapters/llm/prompt-size.js';
import { TextRefused } from '../../adapters/llm/request.js';
import type { DescriptionReader, DescriptionWriter } from '../../adapters/store/descriptions.js';
import type { EntryReader, StoredEntry } from '../../adapters/store/reader.js';
import { oneLine, shorten } from '../../support/wording.js';

const MAX_CHARS = 400;
/** How long to wait before trying again with a table that the model could not describe. */
const RETRY_MS = 86_400_000;
const INSTRUCTION =
  'Describe this database table in one or two plain sentences: what one row is, and what it is used for. Spell out abbreviations. Reply with the description alone.';

export interface DescribeDependencies {
  model: ConfiguredChat;
  settings: { values: boolean; max_calls_per_day: number };
  reader: EntryReader & DescriptionReader;
  writer: DescriptionWriter;
  /** Renders a table for the prompt. */
  renderTable(entry: StoredEntry): string;
  signal: AbortSignal;
}

/** Describes one table, and returns 1. Returns 0 if no table is left, or if today's model calls are used up. */
export async function describeOne({
  model,
  settings,
  reader,
  writer,
  renderTable,
  signal,
}: DescribeDependencies): Promise<number> {
  // Opening the model takes a while, and most often nothing is due.
  if ((await reader.undescribed(1)).length === 0) return 0;
  const chat = await model.open();
  const measure = await promptMeasure();
  const [path] = await reader.undescribed(1, { model: chat.name, since: Date.now() - RETRY_MS });
  const entry = path && (await reader.entry(path));
  if (!entry) return 0;
  if (!(await writer.takeModelCall(settings.max_calls_per_day))) return 0;

  // What pages say is left out, because a caller who may see the table's description may not be allowed to see them.
  const shown = {
    ...entry,
    pages: [],
    notes: [],
    curation: undefined,
    profile: settings.values ? entry.profile : undefined,
  };
  const table = measure.cut(renderTable(shown), chat.maxPromptTokens * 0.8);
  // A reply that is refused or cut off is stored as empty, so that one table does not hold up the rest.
  const text = await chat.reply([{ role: 'user', content: `${table}\n\n${INSTRUCTION}` }], { signal }).then(
    (reply) => (reply.isCut ? '' : reply.text),
    (error) => (error instanceof TextRefused ? '' : Promise.reject(error)),
  );
  await writer.putDescription(entry.path, {
    text: shorten(oneLine(text), MAX_CHARS),
    model: chat.name,
    hash: entry.hash,
    at: Date.now(),
  });
  return 1;
}
