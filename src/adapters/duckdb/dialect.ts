import type { Dialect } from '../../model/database.js';

export const DUCKDB: Dialect = {
  name: 'duckdb',
  quote: '"',
  statistics: /^stats$/,
  missing: {
    table: /Table with name "?(.+?)"? does not exist/,
    column: /(?:Referenced column|have a column named) "?([^"\s]+)/,
  },
};
