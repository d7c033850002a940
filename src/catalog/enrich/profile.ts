import { type Profile, SAMPLE_CHARS, type Sample } from '../../model/profile.js';
import { termsOf, wordsOf } from '../../model/terms/terms.js';

/** A column's values are listed only if there are at most this many. */
const MAX_VALUES = 20;
/** The values of a category repeat. On average, each must occur at least this often. */
const MIN_REPEATS = 2;

const PRIVATE_NAME = new RegExp(
  `(?:^| )(?:${[
    '(?:first|last|middle|given|family|full|sur|nick|user|display|customer|contact|person|employee|patient|member|student|client|owner|author|maiden) ?name',
    'patient|icd\\d*|dx|disease|illness|symptom|allerg\\w*|medication|prescription|disability|sexuality|orientation',
    'e ?mail|phone|telephone|mobile|fax|address|street|zip|zipcode|postal|postcode|ip|lat|latitude|lon|lng|longitude',
    'birth\\w*|dob|ssn|passport|iban|card|cvv|salary|gender|sex|race|ethnicity|religion|diagnosis|login',
    'pass|passwd|password|pwd?|pin|otp|secret|token|credential|salt|hash|(?:api|access|private|license) ?key',
  ].join('|')})(?:s|es|\\d+)?(?: |$)`,
);
/** These match anywhere in a name, for words that run together: PostgreSQL turns `passwordHash` into `passwordhash`. */
const PRIVATE_FRAGMENT =
  /pass(?:word|wd|phrase|code|port)|secret|token|birth|address|email|phone|cardholder|securityanswer|medical|diagnos|(?:first|last|full|user|ship|shipping|billing|recipient|holder)name|^[fl]name$|name(?:first|last|given|family)|^hiv/;
/** In a table of people, a column called `name` holds personal data. */
const PEOPLE =
  /(?:^| )(?:user|customer|employee|person|people|contact|member|patient|staff|account|client|student|visit|admission|applicant|candidate|guest|passenger|encounter|appointment|lead|subscriber|resident|donor|voter|worker)s?(?: |$)/;
/** In a table of medical records, such a column tells of a person's health. */
const MEDICAL_TABLE = /(?:^| )(?:patient|visit|admission|encounter|appointment)s?(?: |$)/;
const MEDICAL_COLUMN = /(?:^| )(?:condition|problem|complaint|reason|treatment|procedure|drug|result|note)s?(?: |$)/;
const PRIVATE_VALUE = [
  /\S@\S+\.\S/,
  // A telephone, card or account number.
  /(?:\d[ ().-]{0,2}){9}/,
  /\d+\.\d+\.\d+\.\d+|^[\da-f]*:[\da-f]*:[\da-f:]+$/i,
  // A key, token or hash.
  /(?=[A-Za-z+/=_-]*\d)[\w+/=-]{20}/,
  /:\/\/[^/]*:[^/]*@|^\$\w+\$|-----BEGIN/,
];

/**
 * Gives each column's share of nulls. Also lists a column's values if they are few and look neither personal nor
 * secret.
 */
export function profileOf(table: string, sample: Sample): Profile {
  const columns = [...sample].flatMap(([column, cells]) => {
    if (cells.length === 0) return [];
    const filled = cells.filter((cell) => cell !== null);
    const distinct = [...new Set(filled)];
    const values = distinct.filter((value): value is string => value !== undefined && value.length < SAMPLE_CHARS);
    const isCategory =
      values.length > 0 &&
      values.length === distinct.length &&
      values.length <= MAX_VALUES &&
      filled.length >= MIN_REPEATS * values.length;
    const nullShare = Number((1 - filled.length / cells.length).toFixed(3));
    return {
      column,
      null_share: nullShare,
      values: isCategory && !looksPrivate(table, column, values) ? values.sort() : undefined,
    };
  });
  return { taken_at: new Date().toISOString(), rows: [...sample.values()][0]?.length ?? 0, columns };
}

function looksPrivate(table: string, column: string, values: string[]): boolean {
  const name = inWords(column);
  if (PRIVATE_FRAGMENT.test(name.replaceAll(' ', ''))) return true;
  if (PRIVATE_NAME.test(name) || (/(?:^| )name$/.test(name) && PEOPLE.test(inWords(table)))) return true;
  if (MEDICAL_COLUMN.test(name) && MEDICAL_TABLE.test(inWords(table))) return true;
  return values.some((value) => PRIVATE_VALUE.some((pattern) => pattern.test(value)));
}

function inWords(identifier: string): string {
  return wordsOf(identifier)
    .map(termsOf)
    .flatMap(({ own, inner }) => (inner.length > 0 ? inner : own))
    .join(' ');
}
