import * as z from 'zod';
import type { OperationContext } from './operation.js';
import { configuredSources } from './visible-sources.js';

export const sourceStateSchema = z.object({
  name: z.string(),
  type: z.string(),
  state: z.enum(['current', 'scanning', 'stale', 'never_scanned']),
  surveyed_at: z.string().optional().describe('When it was last listed in full'),
  age_secs: z.number().optional(),
  error: z.string().optional().describe('Why it is stale'),
  warning: z.string().optional(),
});
export type SourceState = z.infer<typeof sourceStateSchema>;

export async function sourceStates(context: OperationContext, named?: readonly string[]): Promise<SourceState[]> {
  const configured = configuredSources(context, named);
  const reader = context.reader(named);
  const records = await reader.sources();
  const busy = await reader.busySources(configured.map(({ fingerprint }) => fingerprint));
  return configured.map(({ name, type, isQueryable, isUntrusted }) => {
    const { surveyedAt, canWrite, error, warning: ofEngine } = records.find((record) => record.name === name) ?? {};
    const state = error ? 'stale' : busy.includes(name) ? 'scanning' : surveyedAt ? 'current' : 'never_scanned';
    const surveyed = surveyedAt && {
      surveyed_at: new Date(surveyedAt).toISOString(),
      age_secs: Math.round((Date.now() - surveyedAt) / 1000),
    };
    const writing = canWrite && isQueryable ? 'Its login can write. Give Pinax one that only reads.' : undefined;
    const held = context.config.waiting.filter((key) => key.startsWith(`sources.${name}.`));
    const waiting =
      held.length > 0 && `Its former restrictions hold until you run \`pinax trust\`: ${held.join(', ')}.`;
    const warning = isUntrusted
      ? 'It is not contacted until you run `pinax trust`.'
      : [waiting, writing, isQueryable && ofEngine].filter(Boolean).join(' ') || undefined;
    return { name, type, state, ...surveyed, error, warning };
  });
}

/** Why an answer from these sources may be incomplete, if it may. */
export async function completenessNotice(
  context: OperationContext,
  named?: readonly string[],
): Promise<string | undefined> {
  const notices = (await sourceStates(context, named)).flatMap(({ name, state, error }) => {
    if (state === 'current') return [];
    if (state === 'stale') return `${name} may be out of date. ${error}`;
    return state === 'scanning'
      ? `The scan of ${name} has not finished.`
      : `${name} has not been scanned yet: run \`scan\`.`;
  });
  return notices.join(' ') || undefined;
}
