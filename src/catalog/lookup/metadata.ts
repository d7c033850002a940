import type { EntryOutline, Metadata } from '../../model/entry.js';
import { PinaxError } from '../../model/errors.js';
import { compareText, sourceOf } from '../../model/paths.js';
import { instantOf, isStale } from '../../model/staleness.js';
import { isRecord, listOf } from '../../support/records.js';

const FILTER = /^([^=!<>]+)(!=|<=|>=|==?|<|>)(.*)$/s;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

const DAY_MS = 86_400_000;

const ORDER_TESTS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

/**
 * The fields that a filter can test: the entry's own metadata, overridden by the fields that the catalog keeps for
 * every entry.
 */
export function fieldsOf(entry: EntryOutline): Metadata {
  const { path, kind, title, type, description, tags, status, trust, parseStatus, metadata } = entry;
  const known = {
    path,
    title,
    type,
    description,
    tags,
    status,
    trust,
    stale: isStale(entry),
    parse_status: parseStatus,
  };
  const derived = { kind, source: sourceOf(path) };
  // A page's own `source` or `kind` wins here. The inputs `sources` and `kinds` still filter by the catalog's values.
  return {
    ...derived,
    ...metadata,
    ...Object.fromEntries(Object.entries(known).filter(([, value]) => value !== undefined)),
  };
}

/**
 * The value at a key such as `owner`, `ms.date` or `verified.by`. If the key passes through a list, the result is a
 * list.
 */
export function valueAt(value: unknown, key: string): unknown {
  if (Array.isArray(value)) {
    const found = value.flatMap((item) => valueAt(item, key) ?? []);
    return found.length > 0 ? found : undefined;
  }
  if (!isRecord(value)) return undefined;
  if (Object.hasOwn(value, key)) return value[key];
  const head = Object.keys(value).find((own) => key.startsWith(`${own}.`));
  return head === undefined ? undefined : valueAt(value[head], key.slice(head.length + 1));
}

/** Reads a filter such as `owner=ana`, `priority>2` or `tags!=draft`. A list passes if one of its items does. */
export function parseFilter(filter: string): (fields: Metadata) => boolean {
  const [, key = '', operator = '', written = ''] = (FILTER.exec(filter) ?? []).map((part) => part.trim());
  if (!key) {
    throw new PinaxError(
      'invalid_input',
      `"${filter}" is not a filter.`,
      'Write key=value, or use !=, <, <=, > or >=.',
    );
  }
  const wanted = written.replace(/^(["'])(.*)\1$/s, '$2');
  const comparisons = (fields: Metadata): (number | undefined)[] =>
    listOf(valueAt(fields, key)).map((value) => compare(value, wanted));
  const orderTest = ORDER_TESTS[operator];
  if (orderTest) return (fields) => comparisons(fields).some((order) => order !== undefined && orderTest(order));
  const wantsNoValue = written === 'null' || written === '';
  const equals = (fields: Metadata): boolean =>
    wantsNoValue ? comparisons(fields).length === 0 : comparisons(fields).includes(0);
  return operator === '!=' ? (fields) => !equals(fields) : equals;
}

/**
 * Compares numbers as numbers, dates as instants, and text without regard to case. Returns undefined for values of
 * different types.
 */
function compare(value: unknown, wanted: string): number | undefined {
  if (typeof value === 'number') return NUMBER.test(wanted) ? value - Number(wanted) : undefined;
  if (typeof value === 'boolean') return String(value) === wanted.toLowerCase() ? 0 : undefined;
  if (typeof value !== 'string') return undefined;
  const instant = instantOf(value);
  const wantedInstant = instantOf(wanted);
  if (wantedInstant !== undefined) {
    // A date without a time means all of that day.
    const unitMs = wanted.includes(':') ? 1 : DAY_MS;
    return instant === undefined ? undefined : Math.floor((instant - wantedInstant) / unitMs);
  }
  const textOrder = compareText(value.normalize('NFC').toLowerCase(), wanted.normalize('NFC').toLowerCase());
  if (!NUMBER.test(wanted) || instant !== undefined) return textOrder;
  return NUMBER.test(value) ? Number(value) - Number(wanted) || textOrder : undefined;
}
