// Finds the names in a page's inline code, for links and for context alike.

const PART = String.raw`(?:[\p{L}_][\p{L}\d_$]*(?:\[\])*|"[^".]+")`;
const NAME = `${PART}(?:\\.${PART}){0,5}`;
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');
const ANY_NAME = new RegExp(NAME, 'gu');

/** Whether the code is one name, such as `orders` or `"Order Details".quantity`, and nothing else. */
export function isOneName(code: string): boolean {
  return WHOLE_NAME.test(code);
}

/** Each name in the code, as its parts without their quotes. */
export function namesInCode(code: string): string[][] {
  return (code.match(ANY_NAME) ?? []).map((name) => name.replaceAll('"', '').split('.'));
}
