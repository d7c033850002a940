// Finds the name of the server's time zone. With `time_zone = SYSTEM`, the server gives only an abbreviation such as CET,
// so the zone is recognised by its offsets.
import type { Query } from './connection.js';

const WEEK_SECS = 604_800;
const SIXTEEN = `(${Array.from({ length: 16 }, (_, n) => `SELECT ${n} AS n`).join(' UNION ALL ')})`;
/** The offset from UTC in minutes, in each week that a TIMESTAMP can hold. */
const WEEKLY_OFFSETS = `
  SELECT s AS seconds, TIMESTAMPDIFF(MINUTE, '1970-01-01' + INTERVAL s SECOND, FROM_UNIXTIME(s)) AS minutes
  FROM (SELECT (1 + a.n * 256 + b.n * 16 + c.n) * ${WEEK_SECS} AS s FROM ${SIXTEEN} a, ${SIXTEEN} b, ${SIXTEEN} c) weeks
  WHERE s < ${2 ** 31} ORDER BY s DESC`;

interface Offset {
  seconds: number;
  minutes: number;
}

const zonesByOffsets = new Map<string, string | undefined>();

/** A zone's name, or a fixed offset such as `+08:00`. If neither fits, a description that is fit for a message. */
export async function timeZoneOf(query: Query): Promise<string> {
  const [{ zone = '', abbreviation = '' } = {}] = await query<Record<string, string>>(
    'SELECT @@time_zone AS zone, @@system_time_zone AS abbreviation',
  );
  if (zone.includes('/') || /^[+-]/.test(zone)) return zone;
  const name = zone === 'SYSTEM' ? abbreviation : zone;
  if (name === 'UTC') return name;

  const rows = await query<Offset>(WEEKLY_OFFSETS);
  const weeks = rows.map(({ seconds, minutes }) => ({ seconds: Number(seconds), minutes: Number(minutes) }));
  const differs = (at: number, other: number): boolean => weeks[at]?.minutes !== (weeks[other] ?? weeks[at])?.minutes;
  if (!weeks.some((_, at) => differs(at, 0))) return offsetText(weeks[0]?.minutes ?? 0);
  // The weeks around each change tell zones apart. One week a quarter covers the years without a change.
  const telling = weeks.filter((_, at) => differs(at, at - 1) || differs(at, at + 1) || at % 13 === 0);
  const key = JSON.stringify(telling);
  if (!zonesByOffsets.has(key)) zonesByOffsets.set(key, zoneWith(telling));
  return zonesByOffsets.get(key) ?? `the system's zone ${name}`;
}

function zoneWith(offsets: Offset[]): string | undefined {
  return Intl.supportedValuesOf('timeZone').find((timeZone) => {
    const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    return offsets.every(({ seconds, minutes }) => {
      const [offset = '+00:00'] = /[+-]\d\d:\d\d/.exec(format.format(seconds * 1000)) ?? [];
      return offset === offsetText(minutes);
    });
  });
}

function offsetText(minutes: number): string {
  const twoDigits = (number: number): string => String(Math.floor(number)).padStart(2, '0');
  return `${minutes < 0 ? '-' : '+'}${twoDigits(Math.abs(minutes) / 60)}:${twoDigits(Math.abs(minutes) % 60)}`;
}
