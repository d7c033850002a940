// What a table's or a schema's name says about its use, by the conventions that most teams follow.

const COPY = /(?:^|[/_])(?:backup|bak|bkp|bk|copy|old|tmp|temp|stg|staging)\d*(?:[/_]|$)/i;

/** Whether a table, or the schema or source in its path, is named as a backup or a staging copy. */
export function isNamedAsCopy(path: string): boolean {
  return COPY.test(path);
}
