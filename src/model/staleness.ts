import type { EntrySummary } from './entry.js';

export function isStale({ staleAfter }: Pick<EntrySummary, 'staleAfter'>): boolean {
  return staleAfter !== undefined && Date.now() >= staleAfter;
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/**
 * Reads an ISO 8601 date or time as milliseconds since 1970. A time without a zone is UTC, so that every machine
 * agrees.
 */
export function instantOf(text: string): number | undefined {
  const [, date, time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  const instant = date ? Date.parse(`${date}T${time}${zone.toUpperCase()}`) : Number.NaN;
  return Number.isNaN(instant) ? undefined : instant;
}
