import type { ConfiguredChat } from '../../adapters/llm/chat.js';
import { promptMeasure } from '../../adapters/llm/prompt-size.js';
import { TextRefused } from '../../adapters/llm/request.js';
import type { DescriptionWriter } from '../../adapters/store/descriptions.js';
import type { CatalogReader, StoredEntry } from '../../adapters/store/reader.js';
import { oneLine, shorten } from '../../support/wording.js';

const MAX_CHARS = 400;
/** When a table that the model could not describe is tried again. */
const RETRY_MS = 86_400_000;
const INSTRUCTION =
  'Describe this database table in one or two plain sentences: what one row is, and what it is used for. Spell out abbreviations. Reply with the description alone.';

export interface Describing {
  model: ConfiguredChat;
  settings: { values: boolean; max_calls_per_day: number };
  reader: CatalogReader;
  writer: DescriptionWriter;
  /** A table as the model is shown it. */
  renderTable(entry: StoredEntry): string;
  signal: AbortSignal;
}

/** Returns the number of tables described: none if all are done, or today's calls are spent. */
export async function describeOne({
  model,
  settings,
  reader,
  writer,
  renderTable,
  signal,
}: Describing): Promise<number> {
  // Opening the model takes a while, and most often nothing is due.
  if ((await reader.undescribed(1)).length === 0) return 0;
  const [chat, measure] = [await model.open(), await promptMeasure()];
  const [path] = await reader.undescribed(1, { model: chat.name, since: Date.now() - RETRY_MS });
  const entry = path && (await reader.entry(path));
  if (!entry) return 0;
  if (!(await writer.takeModelCall(settings.max_calls_per_day))) return 0;

  // Whoever may see the table reads the reply, also one who may not see the pages about it.
  const shown = { ...entry, notes: [], profile: settings.values ? entry.profile : undefined };
  const table = measure.cut(renderTable(shown), chat.maxPromptTokens * 0.8);
  // One table must not hold up the rest.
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
