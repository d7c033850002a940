import { oneLine } from '../text/wording.js';

/** Says how a wider statement differs from the one that found nothing, by the words between what they share at both ends. */
export function loosening(strict: string, wide: string): string {
  const [before, after] = [oneLine(strict).split(' '), oneLine(wide).split(' ')];
  while (before.length > 0 && before[0] === after[0]) for (const words of [before, after]) words.shift();
  while (before.length > 0 && before.at(-1) === after.at(-1)) for (const words of [before, after]) words.pop();
  const [dropped, added] = [before.join(' '), after.join(' ')];
  const change =
    dropped && added
      ? `with \`${added}\` in place of \`${dropped}\``
      : dropped
        ? `without \`${dropped}\``
        : `with \`${added}\``;
  return `The first query found nothing. This comes from a looser one, ${change}.`;
}
