import type { Context } from './operation.js';
import { completenessNotice } from './source-states.js';

/** Why a search may have missed something, if it may. */
export async function searchNotice(
  context: Context,
  sources?: string[],
  modelFault?: string,
): Promise<string | undefined> {
  const byWords = modelFault && `This went by words alone, since the embedding model failed. ${modelFault}`;
  const notices = [await completenessNotice(context, sources), byWords ?? (await embeddingNotice(context))];
  return notices.filter(Boolean).join(' ') || undefined;
}

/** Why not every entry can be found by its meaning, although there is a model. */
export async function embeddingNotice({ embeddings, config, reader }: Context): Promise<string | undefined> {
  if (!embeddings) return undefined;
  const { task, path } = embeddings.jobFor(config.sources.map(({ name }) => name));
  const job = await reader().openJob(task, path);
  const hasBegun = await reader().knowsModel(embeddings.id);
  const found = `${hasBegun ? 'Some entries' : 'Entries'} are found by words alone`;
  if (job?.error) return `${found}, since the embedding model failed. ${job.error}`;
  return job || !hasBegun ? `${found} until a scan has embedded them.` : undefined;
}
