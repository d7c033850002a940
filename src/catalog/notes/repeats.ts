// Tells whether two notes say the same. In doubt they don't: a second note costs a few tokens, but a correction that is
// taken for a repeat is lost.
import { nameOf } from '../../model/paths.js';
import { keywordOf, standardTokens, withoutComments } from '../../sql/tokens.js';
import { type Note, splitSubject } from './note-file.js';

/** Words whose presence does not change what a note claims. No negation, quantity, tense or direction is among them. */
const FILLER = new Set(
  `a an the is are be it its this that these please note remember actually really stored store kept recorded
  expressed given measured column field table value`.split(/\s+/),
);

/** A quoted value, a number, a word, or a sign that carries meaning. */
const TOKEN = /(?<![\p{L}\p{N}])(['"])[^'"\n]*\1|-?\d+(?:[.,:]\d+)*|[\p{L}\p{N}\p{M}_]+|!=|(?<= )\*(?= )|[\p{S}%/&-]/gu;

/** Whether `existing` already says all that `added` does. */
export function isRepeat(added: Note, existing: Note): boolean {
  const isCovered = (subject: string): boolean =>
    existing.about.some((other) => other === subject || other.startsWith(`${subject}#`));
  if (!added.about.every(isCovered)) return false;
  if (added.source !== undefined && added.source !== existing.source) return false;
  if (added.sql !== undefined && !isSameSql(added.sql, existing.sql ?? '')) return false;
  if (added.question !== undefined && !isSameQuestion(added.question, existing.question ?? '')) return false;
  const implied = impliedNames(added.about.length > 0 ? added.about : existing.about);
  const claim = wordsOf(added.text, implied);
  return claim === '' ? added.text === existing.text : claim === wordsOf(existing.text, implied);
}

export function isSameQuestion(a: string, b: string): boolean {
  const words = wordsOf(a);
  return words === '' ? a === b : words === wordsOf(b);
}

/** Ignores layout, comments and the case of bare words. Literals count. */
export function isSameSql(a: string, b: string): boolean {
  const [first, second] = [a, b].map((sql) =>
    withoutComments(standardTokens(sql))
      .map((token) => keywordOf(token) || token.text)
      .join(' ')
      .replace(/(?: ;)+$/, ''),
  );
  return first === second;
}

/** A note about one table or one column means the same with that name and without it. */
function impliedNames(about: string[]): string[] {
  const subjects = about.map(splitSubject);
  const tables = new Set(subjects.map(({ path }) => nameOf(path)));
  const columns = new Set(subjects.flatMap(({ column }) => column ?? []));
  return [tables, columns].flatMap((names) => (names.size === 1 ? [...names].map(baseForm) : []));
}

/** The words keep their order, since "net includes tax" is not "tax includes net". */
function wordsOf(text: string, implied: string[] = []): string {
  const tokens = text.normalize('NFKC').replaceAll('`', '').match(TOKEN) ?? [];
  return tokens
    .map((token) => (/^(?:['"]|\p{Lu}$)/u.test(token) ? token : baseForm(token)))
    .filter((token) => !FILLER.has(token) && !implied.includes(token))
    .join(' ');
}

function baseForm(word: string): string {
  return word.toLowerCase().replace(/(?<=\p{L}{3})s$/u, (ending, _, whole) => (FILLER.has(whole) ? ending : ''));
}
