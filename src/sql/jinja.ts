// Makes a template, as dbt, Airflow and Metabase have them, into SQL that a parser can read.
import { UNKNOWN_VALUE } from './analysis.js';

const JINJA = /\{#[^#]*#\}|\{%[^%]*%\}|(?<!\w)\w*\{\{(?:[^{}]|\{[^{}]*\})*\}\}\w*/g;
/** Stands for a name of which a tag is a part, as in `n_{{ unit }}`. */
export const UNKNOWN_NAME = '_';

/** Leaves the table of dbt's `ref` or `source`, and a number in place of any other value. Line numbers are kept. */
export function withoutJinja(sql: string): string {
  return sql.replace(JINJA, (tag, offset) => {
    const table = /^\{\{-?\s*(?:ref|source)\s*\((?:\s*['"]\w+['"]\s*,)?\s*['"](\w+)['"]\s*[,)]/.exec(tag)?.[1];
    const printsNothing = /^\{(?:[#%]|\{-?\s*config\b)/.test(tag);
    const isTable = /\b(?:from|join)\s+$/i.test(sql.slice(Math.max(0, offset - 100), offset));
    // After FROM, a function stands for a table of which nothing is known.
    const otherValue = /^\w|\w$/.test(tag) ? UNKNOWN_NAME : UNKNOWN_VALUE;
    const value = isTable ? 'jinja()' : otherValue;
    return `${table ?? (printsNothing ? '' : value)} ${tag.replace(/[^\n]/g, '')}`;
  });
}
