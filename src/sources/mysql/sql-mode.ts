/** The modes that change where a string or a name ends. The guard must read a statement with the same as the server. */
export interface Quoting {
  ansiQuotes: boolean;
  noBackslashEscapes: boolean;
}

export const DEFAULT_QUOTING: Quoting = { ansiQuotes: false, noBackslashEscapes: false };

/** These switch on another grammar, which the guard does not know. */
const OTHER_GRAMMARS = ['ORACLE', 'MSSQL'];
/** The server lists each beside the modes that it stands for, which include ANSI_QUOTES. */
const COMBINED = ['ANSI', 'DB2', 'MAXDB', 'POSTGRESQL', ...OTHER_GRAMMARS];

export function dependsOnQuoting(sql: string): boolean {
  return /["\\]/.test(sql);
}

export function quotingOf(sqlMode: string): Quoting {
  const modes = sqlMode.split(',');
  return { ansiQuotes: modes.includes('ANSI_QUOTES'), noBackslashEscapes: modes.includes('NO_BACKSLASH_ESCAPES') };
}

/** An expression for the server's own mode with just this quoting, which holds even if the mode has changed since the check. */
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
