import type { PinaxError } from '../../model/errors.js';
import { exactJson } from '../../model/formats/exact-json.js';

/** Standard output carries only results. */
export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${exactJson(value, 2)}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

export function printFailure(error: PinaxError, json: boolean): void {
  if (json) printJson({ error });
  else note([`pinax: ${error.message}`, error.hint].filter(Boolean).join('\n'));
}

/** A terminal would obey the control characters in a document. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}
