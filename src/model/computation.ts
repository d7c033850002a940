/** The SQL that an Attested Computation page runs, or the reason why it could not be found. */
export type ComputationText = { sql: string } | { problem: string };

export function isComputation({ type }: { type?: string }): boolean {
  return type?.toLowerCase() === 'attested computation';
}
