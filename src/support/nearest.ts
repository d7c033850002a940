import { distance } from 'fastest-levenshtein';

/** The candidates of which `typed` may be a misspelling, nearest first. */
export function nearest(typed: string, candidates: Iterable<string>, limit = 1): string[] {
  const wanted = typed.toLowerCase();
  const tolerance = Math.max(2, Math.floor(wanted.length / 3));
  const near: { candidate: string; edits: number }[] = [];
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) > tolerance) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits <= tolerance) near.push({ candidate, edits });
  }
  return near
    .sort((a, b) => a.edits - b.edits)
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}

/** A hint for a name that is not among the valid ones. */
export function suggest(typed: string, valid: readonly string[]): string {
  if (valid.length === 0) return 'There are none to choose from.';
  const [match] = nearest(typed, valid);
  return match ? `Did you mean "${match}"?` : `Choose from: ${valid.join(', ')}.`;
}
