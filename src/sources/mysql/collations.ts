import type { FieldPacket } from 'mysql2';
import { BINARY, type Collation, ranksOf } from '../../model/extract.js';
import { labelsIn } from '../shared/relational.js';
import type { Query } from './connection.js';
import { literal } from './values.js';

const ENUM_FLAG = 256;
const SET_FLAG = 2048;
const KEYS_AT_ONCE = 500;
/** In these collations, the sort key of ASCII text is the keys of its characters joined, so Pinax can compute it. */
const WITHOUT_CONTRACTIONS = /_(?:bin|(?:general|swedish|unicode(?:_520)?|0900_ai|uca1400_ai)(?:_nopad)?_ci)$/;
const PRINTABLE_ASCII = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));

/** Runs `work` on a connection from the pool. */
type WithConnection = <Result>(work: (query: Query) => Promise<Result>) => Promise<Result>;

/** How the server compares a column of text, by its own sort keys. */
export async function textCollation(
  field: FieldPacket,
  name: string,
  charset: string,
  withConnection: WithConnection,
): Promise<Collation> {
  const collated = (value: string): string => `CONVERT(${literal(value)} USING ${charset}) COLLATE ${name}`;
  const keyOf = (value: string): string => `HEX(WEIGHT_STRING(${collated(value)}))`;
  const [padding] = await withConnection((query) => evaluate([`${collated('a')} = ${collated('a ')}`], query));
  const ignoresTrailingSpaces = padding === '1';

  async function sortKeys(values: string[], query: Query): Promise<string[]> {
    const texts = ignoresTrailingSpaces ? values.map((value) => value.replace(/(?<! ) +$/, '')) : values;
    const ascii = WITHOUT_CONTRACTIONS.test(name) ? await evaluate(PRINTABLE_ASCII.map(keyOf), query) : undefined;
    const asciiKey = (text: string): string =>
      Array.from(text, (letter) => ascii?.[letter.charCodeAt(0) - 32]).join('');
    const others = texts.filter((text) => !ascii || /[^ -~]/.test(text));
    const fetched = await evaluate(others.map(keyOf), query);
    const keys = new Map(others.map((text, at) => [text, fetched[at]]));
    return texts.map((text) => keys.get(text) ?? asciiKey(text));
  }

  const hasLabels = Number(field.flags) & (ENUM_FLAG | SET_FLAG);
  return {
    name: `the collation ${name}`,
    isDeterministic: name.endsWith('_bin') && !ignoresTrailingSpaces,
    approximations: approximationsOf(name),
    rank: async (values) => ranksOf(await withConnection((query) => sortKeys(values, query))),
    sortRank: hasLabels ? (values) => withConnection((query) => labelRanks(field, values, query)) : undefined,
  };
}

/** For MariaDB's own types: `uuid`, `inet4` and `inet6`. */
export function typeCollation(type: string, withConnection: WithConnection): Collation {
  return {
    name: type,
    isDeterministic: type === 'uuid',
    approximations: [],
    async rank(values) {
      const rows = await withConnection((query) =>
        query<{ r: number }>(
          `SELECT DENSE_RANK() OVER (ORDER BY CAST(v AS ${type})) AS r
           FROM JSON_TABLE(${literal(JSON.stringify(values))}, '$[*]' COLUMNS (n FOR ORDINALITY, v VARCHAR(64) PATH '$')) given ORDER BY n`,
        ),
      );
      return rows.map(({ r }) => Number(r));
    },
  };
}

function approximationsOf(collation: string): string[] {
  if (!collation.endsWith('_ci')) return [BINARY, 'en'];
  if (collation.endsWith('_as_ci')) return ['nocase', 'nocase.en'];
  return ['nocase.noaccent', 'nocase.noaccent.icu_noaccent', 'nocase'];
}

/** ORDER BY sorts an ENUM by the position of its label, and a SET by the bit mask of its labels. */
async function labelRanks(field: FieldPacket, values: string[], query: Query): Promise<number[] | undefined> {
  const [column] = await query<{ type: string }>(
    `SELECT CAST(column_type AS CHAR) AS type FROM information_schema.columns WHERE table_schema = ${literal(field.schema ?? '')}
       AND table_name = ${literal(field.orgTable)} AND column_name = ${literal(field.orgName)}`,
  );
  const labels = column && labelsIn(column.type);
  if (!labels) return undefined;
  const bitsOf = (value: string): string => {
    const own = Number(field.flags) & SET_FLAG ? value.split(',') : [value];
    return labels.reduce((bits, label) => (own.includes(label) ? '1' : '0') + bits, '');
  };
  return ranksOf(values.map(bitsOf));
}

async function evaluate(expressions: string[], query: Query): Promise<string[]> {
  const results: string[] = [];
  for (let start = 0; start < expressions.length; start += KEYS_AT_ONCE) {
    const cells = expressions.slice(start, start + KEYS_AT_ONCE).map((expression, at) => `${expression} AS c${at}`);
    const [row = {}] = await query<object>(`SELECT ${cells}`);
    results.push(...Object.values(row).map(String));
  }
  return results;
}
