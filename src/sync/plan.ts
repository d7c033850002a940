import { hasMoved } from '../core/profile.js';
import type { Sighting, StoredState, Survey } from '../core/source.js';
import type { Job, JobRequest, Plan } from '../store/writer.js';
import { shorten } from '../text/wording.js';

const CAUSES_NAMED = 3;
/** A longer one would not fit PostgreSQL's indexes. */
const MAX_PATH_BYTES = 1024;
const PROFILE_LIFE_MS = 86_400_000;
const PROFILE_ROW_SHARE = 0.1;

/** Compares a survey with what is stored: what is new or changed gets read, and what is gone gets deleted. */
export function plan(job: Job, survey: Survey, stored: ReadonlyMap<string, StoredState>, profiling: boolean): Plan {
  const { unlisted = [], gaps = [], canWrite } = survey;
  const fits = ({ path }: { path: string }): boolean => Buffer.byteLength(path) <= MAX_PATH_BYTES;
  const [sightings, attachments = []] = [survey.sightings.filter(fits), survey.attachments?.filter(fits)];
  const { source, fingerprint, priority } = job;
  const kept = gaps.map((gap) => gap.prefix);
  const reads: JobRequest[] = [];
  const rowCounts: Plan['rowCounts'] = [];
  const profiles: JobRequest[] = [];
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
    if (profiling && sighting.hasSample && state?.stamp !== undefined && isProfileDue(state, rows))
      profiles.push(profileRequest(job, sighting));
  }
  for (const path of stored.keys()) {
    if (seen.has(path) || kept.some((prefix) => path.startsWith(prefix))) continue;
    reads.push({ source, fingerprint, task: 'read', path, priority });
  }

  const tooLong = survey.sightings.flatMap((sighting) =>
    fits(sighting) ? [] : `The path ${shorten(sighting.path, 100)} is longer than ${MAX_PATH_BYTES} bytes.`,
  );
  const causes = [...gaps.map((gap) => gap.cause), ...tooLong];
  if (causes.length > CAUSES_NAMED)
    causes.splice(CAUSES_NAMED, causes.length, `And ${causes.length - CAUSES_NAMED} more.`);
  return { reads, profiles, rowCounts, attachments, unlisted, kept, canWrite, error: causes.join(' ') || undefined };
}

export function profileRequest({ source, fingerprint }: Job, sighting: Sighting): JobRequest {
  return { source, fingerprint, task: 'profile', path: sighting.path, priority: 'LOW', sighting };
}

function isProfileDue({ profiled }: StoredState, rows: number | undefined): boolean {
  return !profiled || Date.now() - profiled.at > PROFILE_LIFE_MS || hasMoved(profiled.rows, rows, PROFILE_ROW_SHARE);
}
