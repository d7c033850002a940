// The keys of a configuration that restrict what agents may do, and how to tell the stricter of two values.

/** Gives the new value if it is at least as strict as the former, and otherwise one that is as strict as both. */
export type Stricter = (former: unknown, now: unknown) => unknown;

const isNegated = (glob: string): boolean => glob.startsWith('!');
const same = (a: string[], b: string[]): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The choices come from the strictest to the loosest. */
function choice(...choices: unknown[]): Stricter {
  return (former, now) => (choices.indexOf(now) > choices.indexOf(former) ? former : now);
}

const off = choice(false, true);
const lower: Stricter = (former, now) => Math.min(Number(former), Number(now));
const higher: Stricter = (former, now) => Math.max(Number(former), Number(now));

/** For a list of what is forbidden. A negated glob takes back what came before it, so with one the order counts. */
const forbidding: Stricter = (formerList, list) => {
  const [former, now] = [formerList, list] as [string[], string[]];
  if (![...former, ...now].some(isNegated)) return [...now, ...former.filter((item) => !now.includes(item))];
  return [...former, ...now.filter((item) => !isNegated(item) && !former.includes(item))];
};

/** For a list of what is allowed. */
const allowing: Stricter = (formerList, list) => {
  const [former, now] = [formerList, list] as [string[], string[]];
  if (!former.some(isNegated)) return now.filter((item) => isNegated(item) || former.includes(item));
  return now.length === 0 || same(former, now)
    ? now
    : [...former, ...now.filter((item) => isNegated(item) && !former.includes(item))];
};

/** Without a glob that is not negated, `include` lets in everything. */
const including: Stricter = (formerList, list) => {
  const [former, now] = [formerList, list] as [string[], string[]];
  if (former.every(isNegated))
    return [
      ...now,
      ...former.filter((item) => !now.slice(now.findLastIndex((glob) => !isNegated(glob)) + 1).includes(item)),
    ];
  const kept = allowing(former, now) as string[];
  return kept.every(isNegated) ? [...former, ...kept.filter((item) => !former.includes(item))] : kept;
};

/** A token without a list sees every source. */
const seeing: Stricter = (former, now) =>
  former === undefined ? now : now === undefined ? former : allowing(former, now);

/** By the first part of a key, and then by the key's name. */
export const RESTRICTIONS: Record<string, Record<string, Stricter>> = {
  sources: {
    deny: forbidding,
    exclude: forbidding,
    include: including,
    query: off,
    profile: choice(false, 'match', true),
    allow_tools: allowing,
    allow_functions: allowing,
  },
  tokens: {
    role: choice('read', 'query', 'admin'),
    sources: seeing,
    requests_per_minute: lower,
    concurrent_queries: lower,
  },
  ask: {
    allow_tools: allowing,
    databases: off,
    tools: off,
    prompt: off,
    response: off,
    review: choice(true, false),
    tool_results: choice('user', 'model'),
  },
  enrich: { enabled: off, values: off },
  audit: { retention_days: higher },
  allowed_hosts: { allowed_hosts: allowing },
};
