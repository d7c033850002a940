import { unwatchFile, watchFile } from 'node:fs';
import { dirname } from 'node:path';
import { trustRecord } from './trust-record.js';
import { secretsFile } from './variables.js';

/** Calls `changed` when the configuration, its secrets or the user's trust in it changes. Returns the function that stops this. */
export function followConfig(file: string, changed: () => void): () => void {
  const files = [file, secretsFile(dirname(file)), trustRecord(file)];
  // Node reports a missing file once at the start, with both times zero. That is not a change.
  const listener = (now: { mtimeMs: number }, before: { mtimeMs: number }): unknown =>
    (now.mtimeMs || before.mtimeMs) && changed();
  for (const watched of files) watchFile(watched, { interval: 500 }, listener);
  return () => {
    for (const watched of files) unwatchFile(watched, listener);
  };
}
