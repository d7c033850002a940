import type { StoredState, Survey } from '../core/source.js';
import type { Job, JobRequest, Plan } from '../store/writer.js';

const CAUSES_NAMED = 3;

/** Compares a survey with what is stored: what is new or changed gets read, and what is gone gets deleted. */
export function plan(job: Job, survey: Survey, stored: ReadonlyMap<string, StoredState>): Plan {
  const { sightings, attachments = [], unlisted = [], gaps = [] } = survey;
  const { source, fingerprint, priority } = job;
  const kept = gaps.map((gap) => gap.prefix);
  const reads: JobRequest[] = [];
  const rowCounts: Plan['rowCounts'] = [];
  const seen = new Set<string>();

  for (const sighting of sightings) {
    const { path, rows } = sighting;
    const state = stored.get(path);
    seen.add(path);
    if (job.full || state?.stamp !== sighting.stamp) {
      reads.push({ source, fingerprint, task: 'read', path, priority, sighting });
    } else if (state.rows !== rows) {
      rowCounts.push({ path, rows });
    }
  }
  for (const path of stored.keys()) {
    if (seen.has(path) || kept.some((prefix) => path.startsWith(prefix))) continue;
    reads.push({ source, fingerprint, task: 'read', path, priority });
  }

  const causes = gaps.slice(0, CAUSES_NAMED).map((gap) => gap.cause);
  if (gaps.length > CAUSES_NAMED) causes.push(`And ${gaps.length - CAUSES_NAMED} more.`);
  return { reads, rowCounts, attachments, unlisted, kept, error: causes.join(' ') || undefined };
}
