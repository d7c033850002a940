// Says which keys of a part restrict what agents may do, and which keys need no trust at all.
import type { z } from 'zod';
import { compareText } from '../../model/paths.js';
import {
  higherIsStricter,
  lowerIsStricter,
  offIsStricter,
  stricterAllowList,
  stricterChoice,
} from '../../model/restrictions.js';
import { type Stricter, traitsOf } from '../../model/setting-traits.js';

/** Every other key says what is started or contacted, so a change to it needs trust. */
export interface KeyRules {
  /** The keys that restrict, each with the way to find the stricter of two values. */
  restrictions: Record<string, Stricter>;
  /** The keys that change neither what is contacted nor what is allowed. */
  harmless: string[];
}

/** A token without a list sees every source. */
const stricterSourceList: Stricter = (former, now) =>
  former === undefined || now === undefined ? (former ?? now) : stricterAllowList(former, now);

/** The rights of a token, or of a rule under `openid`. */
const RIGHTS: KeyRules['restrictions'] = {
  role: stricterChoice('read', 'query', 'admin'),
  sources: stricterSourceList,
  requests_per_minute: lowerIsStricter,
  concurrent_queries: lowerIsStricter,
};

/** The restrictions of each section but `sources`. */
const RESTRICTIONS: Record<string, KeyRules['restrictions']> = {
  tokens: RIGHTS,
  openid: RIGHTS,
  ask: {
    allow_tools: stricterAllowList,
    databases: offIsStricter,
    tools: offIsStricter,
    prompt: offIsStricter,
    response: offIsStricter,
    review: stricterChoice(true, false),
    tool_results: stricterChoice('user', 'model'),
  },
  enrich: { enabled: offIsStricter, values: offIsStricter },
  audit: { retention_days: higherIsStricter },
  changes: { retention_days: higherIsStricter },
  allowed_hosts: { allowed_hosts: stricterAllowList },
};

const HARMLESS_KEYS = ['max_attempts', 'max_calls_per_day', 'context_tokens', 'reply_tokens'];

export function rulesOfSection(section: string): KeyRules {
  return { restrictions: RESTRICTIONS[section] ?? {}, harmless: HARMLESS_KEYS };
}

/** A source's rules come from the traits of its settings. */
export function rulesOfSource(settings: z.ZodRawShape): KeyRules {
  const rules: KeyRules = { restrictions: {}, harmless: [] };
  for (const [key, schema] of Object.entries(settings).sort(([a], [b]) => compareText(a, b))) {
    const { stricter, isHarmless } = traitsOf(schema);
    if (stricter) rules.restrictions[key] = stricter;
    if (isHarmless) rules.harmless.push(key);
  }
  return rules;
}
