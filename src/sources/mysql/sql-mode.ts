/** The modes that change where a string or a name ends. The guard must use the same modes as the server. */
export interface Quoting {
  ansiQuotes: boolean;
  noBackslashEscapes: boolean;
}

export const DEFAULT_QUOTING: Quoting = { ansiQuotes: false, noBackslashEscapes: false };

/** These modes switch on another grammar, which the guard does not know. */
const OTHER_GRAMMARS = ['ORACLE', 'MSSQL'];
/** Each of these modes implies others, including ANSI_QUOTES. The server lists the implied modes too. */
const COMBINED = ['ANSI', 'DB2', 'MAXDB', 'POSTGRESQL', ...OTHER_GRAMMARS];

export function dependsOnQuoting(sql: string): boolean {
  return /["\\]/.test(sql);
}

export function quotingOf(sqlMode: string): Quoting {
  const modes = sqlMode.split(',');
  return { ansiQuotes: modes.includes('ANSI_QUOTES'), noBackslashEscapes: modes.includes('NO_BACKSLASH_ESCAPES') };
}

/**
 * An SQL expression for the server's mode with exactly this quoting. A statement then runs as the guard read it, even
 * if the server's mode has changed since.
 */
export function sqlModeWith({ ansiQuotes, noBackslashEscapes }: Quoting): string {
  const rest = [...COMBINED, 'ANSI_QUOTES', 'NO_BACKSLASH_ESCAPES'].reduce(
    (list, mode) => `REPLACE(${list}, ',${mode},', ',')`,
    `CONCAT(',', @@sql_mode, ',')`,
  );
  const added = [ansiQuotes && 'ANSI_QUOTES', noBackslashEscapes && 'NO_BACKSLASH_ESCAPES'].filter(Boolean);
  return `TRIM(BOTH ',' FROM CONCAT(${rest}, '${added.join()},'))`;
}

export function otherGrammarIn(sqlMode: string): string | undefined {
  return sqlMode.split(',').find((mode) => OTHER_GRAMMARS.includes(mode));
}
