import { modelJobRequest } from '../catalog/sync/model-work.js';
import { kindSchema } from '../model/kinds.js';
import { listed } from '../support/wording.js';
import type { OperationContext } from './operation.js';
import { completenessNotice } from './source-states.js';

/** Why a search may have missed something, if it may. */
export async function searchNotice(
  context: OperationContext,
  sources?: string[],
  embeddingError?: string,
): Promise<string | undefined> {
  const failure = embeddingError && `This went by words alone, since the embedding model failed. ${embeddingError}`;
  const notices = [await completenessNotice(context, sources), failure ?? (await embeddingNotice(context))];
  return notices.filter(Boolean).join(' ') || undefined;
}

/** Why some entries have no embedding, although a model is configured. */
async function embeddingNotice({ embeddings, config, reader }: OperationContext): Promise<string | undefined> {
  if (!embeddings) return undefined;
  const { task, path } = modelJobRequest('embed', embeddings.id, config.sources);
  const job = await reader().openJob(task, path);
  const hasBegun = (await reader().vectorSize(embeddings.id)) !== undefined;
  const found = `${hasBegun ? 'Some entries' : 'Entries'} are found by words alone`;
  if (job?.error) return `${found}, since the embedding model failed. ${job.error}`;
  // Every survey queues the job, whether or not it has anything to do.
  const lacksSome = async (): Promise<boolean> =>
    (await reader().unembeddedEntries(embeddings.id, kindSchema.options, { after: '', limit: 1 })).length > 0;
  return !hasBegun || (job && (await lacksSome())) ? `${found} until a scan has embedded them.` : undefined;
}

/** Says which embeddings and descriptions are still missing, and why. */
export async function modelJobsNotice(context: OperationContext): Promise<string | undefined> {
  return [await embeddingNotice(context), await descriptionNotice(context)].filter(Boolean).join(' ') || undefined;
}

async function descriptionNotice({
  config: { models, enrich, sources },
  reader,
}: OperationContext): Promise<string | undefined> {
  if (!models.chat || !enrich.enabled || (await reader().undescribed(1)).length === 0) return undefined;
  if ((await reader().modelCalls()) >= enrich.max_calls_per_day)
    return `Some tables have no description yet, since today's ${enrich.max_calls_per_day} calls are spent: see \`enrich.max_calls_per_day\`.`;
  const { task, path } = modelJobRequest('describe', models.chat.id, sources);
  const job = await reader().openJob(task, path);
  const cause = job
    ? job.error
    : `The next scan describes them, but waits a day where the model gave nothing of use: ${listed(await reader().undescribed(3))}.`;
  return `Some tables have no description yet. ${cause ?? ''}`.trim();
}
