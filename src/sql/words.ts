const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

export const BEFORE_A_VALUE = words(
  'AND OR XOR WHEN THEN ELSE LIKE ILIKE GLOB REGEXP RLIKE IN BETWEEN ON DIV MOD ESCAPE SATISFIES',
);
/** The same, by their last words, which alone may be aliases or parts of a type. */
export const PHRASES_BEFORE_A_VALUE = [
  ['SIMILAR', 'TO'],
  ['AT', 'TIME', 'ZONE'],
];
export const PREFIXES = words(
  `NOT CASE WHEN DISTINCT DISTINCTROW ALL ON INTERVAL BINARY BOTH LEADING TRAILING RAW BY STRAIGHT_JOIN HIGH_PRIORITY
   SQL_CACHE SQL_NO_CACHE SQL_CALC_FOUND_ROWS SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT`,
);
export const CLAUSES = words('WHERE HAVING QUALIFY LIMIT');
export const COMPOUNDS = words('UNION INTERSECT EXCEPT');
export const OPENS_QUERY = words('SELECT WITH VALUES FROM PIVOT UNPIVOT');
export const COMPARISONS = words('= > < LIKE WHEN THEN ELSE BETWEEN');
export const BUILT_IN = words(
  'ROWID _ROWID _ROWID_ OID CTID XMIN XMAX CMIN CMAX TABLEOID UNBOUNDED CURRENT SYSDATE SHARE',
);
/** Some engines take these bare, as a function's argument. */
export const ARGUMENT_WORDS =
  /^(?:(?:SQL_TSI_)?(?:YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|MICROSECOND)|DATE|TIME|DATETIME|TIMESTAMP|SIGNED|NCHAR|JSON|NAME|NFK?[CD]|BERNOULLI)$/;
/** The names in brackets after these are those of indexes, fields or elements. */
export const BEFORE_OTHER_NAMES = words('INDEX KEY STRUCT XMLELEMENT');
