import type { PinaxError } from '../../model/errors.js';
import { exactJson } from '../../model/formats/exact-json.js';

/** Standard output carries only results. */
export function print(text: string): void {
  process.stdout.write(`${sanitize(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${exactJson(value, 2)}\n`);
}

/** Prints progress, warnings and errors, on standard error. */
export function note(text: string): void {
  process.stderr.write(`${sanitize(text)}\n`);
}

export function printFailure(error: PinaxError, json: boolean): void {
  if (json) printJson({ error });
  else note([`pinax: ${error.message}`, error.hint].filter(Boolean).join('\n'));
}

/** Replaces control characters, which a terminal would otherwise execute when a document contains them. */
function sanitize(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}
