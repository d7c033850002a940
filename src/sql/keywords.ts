/** The keywords of queries that some engine does not reserve. Any other bare word that is no function is a name. */
export const QUERY_KEYWORDS: ReadonlySet<string> = new Set(
  `anti apply asof at between binary breadth by cube current cycle depth div escape every exclude exists filter first
  following force glob grouping groups ignore index interval last locked match materialized missing mod mode next no nowait
  nulls of ordinality others over partition pivot positional preceding qualify range recursive regexp replace respect
  rlike rollup row rows satisfies search semi separator set sets share skip straight_join ties unbounded unknown unnest
  unpivot update use valued values within without xor zone
  conflict delete do duplicate excluded insert key matched merge nothing returning
  century day days decade dow doy epoch hour hours isodow isoyear microsecond microseconds millennium millisecond
  milliseconds minute minutes month months quarter second seconds week weeks year years
  bigint bit bool boolean char character date datetime decimal double float inet int integer json jsonb numeric precision
  real signed smallint text time timestamp timestamptz unsigned uuid varchar varying`.split(/\s+/),
);
