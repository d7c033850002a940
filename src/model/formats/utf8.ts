import { PinaxError } from '../errors.js';

/** Refuses other encodings, whose letters would silently be misread. `what` names the input in the error. */
export function decodeUtf8(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new PinaxError('invalid_input', `Can't read ${what}: it is not UTF-8 text.`, 'Save it as UTF-8.');
  }
}
