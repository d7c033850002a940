// The ways to find the stricter of two values of a setting.
import type { Stricter } from './setting-traits.js';

const isNegated = (glob: string): boolean => glob.startsWith('!');
const without = (list: string[], others: string[]): string[] => list.filter((item) => !others.includes(item));

function onLists(stricter: (former: string[], now: string[]) => string[]): Stricter {
  return (former, now) => stricter(former as string[], now as string[]);
}

/** For a setting with a few choices, given from the strictest to the loosest. */
export function stricterChoice(...choices: unknown[]): Stricter {
  return (former, now) => (choices.indexOf(now) > choices.indexOf(former) ? former : now);
}

export const offIsStricter: Stricter = stricterChoice(false, true);
export const lowerIsStricter: Stricter = (former, now) => Math.min(Number(former), Number(now));
export const higherIsStricter: Stricter = (former, now) => Math.max(Number(former), Number(now));

/** For a list of what is forbidden. A negated glob cancels the globs before it, so the order matters if there is one. */
export const stricterDenyList: Stricter = onLists((former, now) => {
  if (![...former, ...now].some(isNegated)) return [...now, ...without(former, now)];
  return [...former, ...without(now, former).filter((item) => !isNegated(item))];
});

/** For a list of what is allowed, which allows nothing when it is empty. */
export const stricterAllowList: Stricter = onLists(allowedByBoth);

/** For `include`, which allows everything unless it has a glob that is not negated. */
export const stricterIncludeList: Stricter = onLists((former, now) => {
  if (former.every(isNegated)) {
    const trailingNegations = now.slice(now.findLastIndex((glob) => !isNegated(glob)) + 1);
    return [...now, ...without(former, trailingNegations)];
  }
  const kept = allowedByBoth(former, now);
  return kept.every(isNegated) ? [...former, ...without(kept, former)] : kept;
});

function allowedByBoth(former: string[], now: string[]): string[] {
  if (!former.some(isNegated)) return now.filter((item) => isNegated(item) || former.includes(item));
  if (now.length === 0 || JSON.stringify(former) === JSON.stringify(now)) return now;
  return [...former, ...without(now, former).filter(isNegated)];
}
