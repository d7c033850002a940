import { appendLimit, type SqlDialect } from '../../sql/dialect.js';
import { reservedWords } from '../../sql/reserved-words.js';
import { tokenizer } from '../../sql/tokens.js';

const tokenize = tokenizer({
  comment: /--[^\n\r]*|\/\*.*?\*\//,
  string: /'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.)*"/,
  quoted: /`(?:[^`\\]|\\.|``)*`/,
  value: /[$@]\w+|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/,
  word: /[A-Za-z_][\w$]*/,
});

const RESERVED_WORDS = reservedWords(`
  advise alter at begin between boolean break bucket build by cache call cluster collection commit committed connect
  continue correlated cover current cycle database dataset datastore declare decrement delete derived describe drop
  each element escape every exclude execute exists explain filter first flatten flatten_keys flush following force fts
  function golang groups gsi hash if ignore include increment index infer inline insert isolation javascript key keys
  keyspace known language last let letting level lsm map mapping matched materialized maxvalue merge minvalue missing
  namespace nest next nextval nl no nth_value nulls number object option options others over parse partition password
  path pool preceding prepare prev prevval private privilege probe procedure public range raw read realm reduce rename
  replace respect restart restrict return revoke role roles rollback row rows satisfies savepoint schema scope self
  semi sequence set show start statistics string system ties tran transaction trigger truncate unbounded under unknown
  unnest unset update upsert use users validate value valued values vector via view while within work xor`);

export const SQLPP: SqlDialect = {
  language: 'sql',
  name: 'sql++',
  aliases: ['couchbase', 'n1ql', 'sqlpp'],
  // The parser has no SQL++. Its plain queries read like BigQuery's, which also has backticks and strings in double quotes.
  grammar: 'bigquery',
  tokenize,
  placeholders: '?',
  reservedWords: RESERVED_WORDS,
  limitRows: appendLimit,
  identifierQuote: '`',
  nullsSort: 'lowest',
  statistics: /^#?system\.(?:dictionary|prepareds|\w+_requests|awr)|\._system\./,
  missing: { table: /Keyspace not found.*?default:(\S+)/ },
};
