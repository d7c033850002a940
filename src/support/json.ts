import { createScanner } from 'jsonc-parser';

/**
 * Returns a member of a valid JSON object as it was written, but on one line. `JSON.parse` would round long numbers.
 */
export function rawMember(json: string, key: string): string | undefined {
  const scanner = createScanner(json, true);
  let depth = 0;
  let memberName = '';
  let valueStart = 0;
  let found: string | undefined;
  while (scanner.getPosition() < json.length) {
    const previousToken = scanner.getTokenValue();
    scanner.scan();
    const at = scanner.getTokenOffset();
    const mark = json.charAt(at);
    if (depth === 1 && mark === ':') {
      memberName = previousToken;
      valueStart = at + 1;
    }
    if (depth === 1 && memberName === key && (mark === ',' || mark === '}')) found = json.slice(valueStart, at);
    if (mark === '{' || mark === '[') depth++;
    if (mark === '}' || mark === ']') depth--;
  }
  return found?.trim().replace(/[\r\n]\s*/g, '');
}

/** Writes `head` as JSON with one more member, whose value is JSON text already. `head` must not be empty. */
export function withRawMember(head: object, key: string, json: string): string {
  return `${JSON.stringify(head).slice(0, -1)},${JSON.stringify(key)}:${json}}`;
}
