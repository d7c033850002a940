// Guesses which columns hold personal data or secrets, from English names and common patterns. Their values are never kept.
import { fold, termsOf, wordsOf } from '../../model/terms/terms.js';
import { GIVEN_NAMES } from './given-names.js';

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
const PERSON =
  `user customer cust employee emp person people contact member patient staff client student applicant candidate guest
  passenger subscriber resident donor voter worker author actor director doctor physician nurse teacher instructor professor advisor
  driver rider player coach owner manager supervisor agent rep representative salesperson salespeople salesman reviewer assignee
  reporter approver requester sender recipient buyer seller tenant borrower attendee participant volunteer child children spouse
  guardian beneficiary payee payer holder writer composer editor technician officer pilot friend`.split(/\s+/);
/** In a table of people, a column called `name` holds personal data. */
const PEOPLE = new RegExp(
  `(?:^| )(?:${PERSON.join('|')}|account|profile|visit|admission|encounter|appointment|lead)s?(?: |$)|(?:${PERSON.filter(({ length }) => length > 5).join('|')})s?$`,
);
/** A column that says who did something: `owner`, `manager_name`, `sbcustname`, `created_by`, `assigned_to`. */
const NAMES_A_PERSON = new RegExp(
  `(?:^| )(?:${PERSON.join('|')})s?$|(?:${PERSON.join('|')}) ?name$|ed ?by$|^(?:assigned|reports|sent) ?to$`,
);
/** Even in a table of people, such a column names no person. */
const NAMES_A_THING = /(?:country|state|region|city|product|brand|category|plan|department|store) ?name$/;
/** Only a person has these, so a table with such a column is one of people, whatever it is called. */
const OF_A_PERSON =
  /birth|password|(?:first|last|sur|user) ?name|(?:^| )(?:dob|ssn|gender|sex|salary|age|hire date)(?: |$)/;
/** A table with an email address is one of people too, unless it is named as one of these. */
const ORGANIZATIONS =
  /(?:store|shop|branch|office|warehouse|company|companie|organi[sz]ation|business|vendor|supplier|merchant|brand|department|team|school|hotel|restaurant)(?:e?s)?$/;
/** A table that lists the kinds of something, such as `customer_types`. */
const KINDS_TABLE =
  /(?:type|kind|status|statuse|category|categorie|class|classe|group|segment|tier|level|role|reason|method|format|channel|priority|prioritie|stage)s?$/;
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

/** A column holds people if this share of its values start with a common given name. */
const MIN_SHARE_OF_PEOPLE = 0.25;

/** What the guess needs of a table. `columns` are all of its columns, including the denied ones. */
export interface TableNames {
  name: string;
  columns: string[];
}

export function listsKinds(table: string): boolean {
  return KINDS_TABLE.test(inWords(table));
}

export function isPrivateColumn(table: TableNames, column: string): boolean {
  const name = inWords(column);
  if (PRIVATE_FRAGMENT.test(name.replaceAll(' ', '')) || PRIVATE_NAME.test(name) || NAMES_A_PERSON.test(name))
    return true;
  if (name.endsWith('name') && !NAMES_A_THING.test(name) && holdsPeople(table)) return true;
  const names = [table.name, ...table.columns].map(inWords);
  return MEDICAL_COLUMN.test(name) && names.some((words) => MEDICAL_TABLE.test(words));
}

export function holdsPeople(table: TableNames): boolean {
  const name = inWords(table.name);
  const columns = table.columns.map(inWords);
  if (KINDS_TABLE.test(name)) return false;
  if (PEOPLE.test(name)) return true;
  return !ORGANIZATIONS.test(name) && columns.some((column) => OF_A_PERSON.test(column) || /e ?mail/.test(column));
}

export function isPrivateValue(value: string): boolean {
  return PRIVATE_VALUE.some((pattern) => pattern.test(value));
}

/** Whether many of the values look like 'Maria Silva', 'Silva, Maria' or 'maria.silva'. */
export function areNamesOfPeople(values: string[]): boolean {
  const isPerson = (value: string): boolean => {
    const words = fold(value.replace(/^[^,]+, (.+)/, '$1 -').replace(/^(?:dr|mrs?|ms|prof)\.? /i, '')).split(/[ ._]+/);
    return words.length <= 4 && GIVEN_NAMES.has(words[0] ?? '');
  };
  return values.filter(isPerson).length >= Math.max(1, MIN_SHARE_OF_PEOPLE * values.length);
}

export function inWords(identifier: string): string {
  return wordsOf(identifier)
    .map(termsOf)
    .flatMap(({ own, inner }) => (inner.length > 0 ? inner : own))
    .join(' ');
}
