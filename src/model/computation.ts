/** What an Attested Computation runs, or why that can't be told. */
export type ComputationText = { sql: string } | { problem: string };

export function isComputation({ type }: { type?: string }): boolean {
  return type?.toLowerCase() === 'attested computation';
}
