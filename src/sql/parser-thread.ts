import { type ast, type Dialect, parse } from '@polyglot-sql/sdk';
import type { Analysis } from './analysis.js';
import { analyzeTree, UnsupportedSyntax } from './tree-reader.js';

export interface ParseAttempt {
  sql: string;
  grammar: string;
}

export default function parseFirst(attempts: ParseAttempt[]): Analysis | undefined {
  for (const { sql, grammar } of attempts) {
    try {
      const { success, ast: statements } = parse(sql, grammar as Dialect);
      const [statement, second]: ast.Expression[] = success ? statements : [];
      if (statement && !second) return analyzeTree(statement, sql);
    } catch (error) {
      // A chain of thousands of operators overflows the stack.
      if (!(error instanceof UnsupportedSyntax || error instanceof RangeError)) throw error;
    }
  }
  return undefined;
}
