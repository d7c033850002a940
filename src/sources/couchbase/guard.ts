import { notReadOnly } from '../../model/database.js';
import { type Reads, withRowValues } from '../../model/reads.js';
import { oneStatement, refuseFunctions, refuseKeywords } from '../../sql/guard-rules.js';
import { namesIn, readsOf } from '../../sql/names.js';
import { keywordOf, type Token } from '../../sql/tokens.js';
import { SQLPP } from './dialect.js';

const REFUSED = [
  'INSERT',
  'UPSERT',
  'UPDATE',
  'DELETE',
  'MERGE',
  'CREATE',
  'DROP',
  'ALTER',
  'EXECUTE',
  'NEXTVAL FOR',
  'NEXT VALUE FOR',
];

/** Refuses anything but one read, and returns what the statement reads. */
export function checkSqlpp(sql: string): Reads {
  const tokens = withPlainKeyspaces(oneStatement(SQLPP.tokenize(sql), ['SELECT', 'WITH', 'INFER', 'EXPLAIN']));
  if (tokens.some(({ kind, text }) => kind === 'quoted' && text.replaceAll('\\\\', '').includes('\\')))
    throw notReadOnly('an escape inside a name');
  refuseKeywords(tokens, REFUSED);
  const names = namesIn(tokens);
  const reads = readsOf(names);
  // An `i` after a quoted name makes it ignore case. It comes before a call's arguments, so the name isn't seen as a
  // function.
  const caseless = tokens.flatMap((token, at) =>
    token.kind === 'quoted' && tokens[at + 1]?.text === 'i' ? token.text.slice(1, -1).toLowerCase() : [],
  );
  refuseFunctions([...reads.functions, ...caseless], /^(?:curl|advisor|evaluate)$/);

  // A keyspace's name or alias reads the whole document, except where FROM declares it.
  const isDeclaration = (at: number): boolean => {
    if (names[at]?.table) return true;
    const followsAs = names[at - 1]?.parts.join().toUpperCase() === 'AS';
    const keyspace = names[followsAs ? at - 2 : at - 1];
    return keyspace?.table?.alias === names[at]?.parts.join().toLowerCase();
  };
  const used = withRowValues({ ...reads, references: reads.references.filter((_, at) => !isDeclaration(at)) });
  const readsSelf = tokens.some((token) => ['SELF', 'SEARCH'].includes(keywordOf(token)));
  return { ...used, tables: used.tables.map((table) => ({ ...table, isWhole: table.isWhole || readsSelf })) };
}

/** Rewrites namespaces as plain names: `default:shop` becomes `shop`, and `system:indexes` becomes `system.indexes`. */
function withPlainKeyspaces(tokens: Token[]): Token[] {
  const namespaceAt = (at: number): string =>
    keywordOf(tokens[at + 1]) === ':' && tokens[at]?.kind !== 'string'
      ? (tokens[at]?.text.replaceAll('`', '').toLowerCase() ?? '')
      : '';
  return tokens.flatMap((token, at) => {
    if (namespaceAt(at) === 'default' || namespaceAt(at - 1) === 'default' || keywordOf(token) === '#') return [];
    return /^#?system$/.test(namespaceAt(at - 1)) ? { ...token, text: '.' } : token;
  });
}
