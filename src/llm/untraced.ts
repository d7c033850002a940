import { traceable } from 'langsmith/traceable';

/** An inherited `LANGSMITH_TRACING` would upload prompts and rows. This leaves the variable to the program that may want it. */
export function untraced<Result>(work: () => Promise<Result>): Promise<Result> {
  if (process.env.PINAX_LANGSMITH === 'true') return work();
  return traceable(work, { tracingEnabled: false })() as Promise<Result>;
}
