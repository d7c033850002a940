/** Most engines reserve these. Quoting one where it is not needed does no harm, and helps in a query across sources. */
const COMMON = `
  all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation
  column concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze
  from full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit
  localtime localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references
  returning right select session_user similar some symmetric table tablesample then to trailing true union unique user
  using variadic verbose when where window with`;

/** The common reserved words, and an engine's own, which white space separates. */
export function reservedWords(own = ''): ReadonlySet<string> {
  return new Set(`${COMMON} ${own}`.trim().split(/\s+/));
}
