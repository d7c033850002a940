import { createScanner } from 'jsonc-parser';

/** The value of a key in a valid JSON object, on one line and otherwise as written. `JSON.parse` would round long numbers. */
export function rawMember(json: string, key: string): string | undefined {
  const scanner = createScanner(json, true);
  let [depth, name, start] = [0, '', 0];
  let found: string | undefined;
  while (scanner.getPosition() < json.length) {
    const before = scanner.getTokenValue();
    scanner.scan();
    const at = scanner.getTokenOffset();
    const mark = json.charAt(at);
    if (depth === 1 && mark === ':') [name, start] = [before, at + 1];
    if (depth === 1 && name === key && (mark === ',' || mark === '}')) found = json.slice(start, at);
    if (mark === '{' || mark === '[') depth++;
    if (mark === '}' || mark === ']') depth--;
  }
  return found?.trim().replace(/[\r\n]\s*/g, '');
}

/** An object that is not empty, with one more member whose value is JSON already. */
export function withRawMember(head: object, key: string, json: string): string {
  return `${JSON.stringify(head).slice(0, -1)},${JSON.stringify(key)}:${json}}`;
}
