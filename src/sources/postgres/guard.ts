import { hasSqlDetails, type Node, parse } from 'libpg-query';
import { notReadOnly, queryFailed } from '../../model/database.js';
import { messageOf } from '../../model/errors.js';
import { noReads, type Reads, type TableRead, withRowValues } from '../../model/reads.js';
import { isRecord, listOf } from '../../support/records.js';

/** The names through which a statement may call a function. Only the server knows which functions they lead to. */
export interface Calls {
  /** Each function with its schema, which is empty if the statement names none. */
  functions: [schema: string, name: string][];
  /** `x.name` calls `name(x)` if there is no such column. */
  attributes: string[];
  operators: string[];
  casts: string[];
}

const READS = ['SelectStmt', 'ExplainStmt', 'VariableShowStmt'];
const STATEMENT_NAMES: Record<string, string> = {
  VariableSetStmt: 'SET',
  TransactionStmt: 'transaction control',
  CreateStmt: 'CREATE TABLE',
  IndexStmt: 'CREATE INDEX',
  ViewStmt: 'CREATE VIEW',
};

/** Refuses anything but one read, using PostgreSQL's own parser. Returns what the statement reads and calls. */
export async function parseRead(sql: string): Promise<{ reads: Reads; calls: Calls }> {
  const { stmts = [] } = await parse(sql).catch((error) => {
    throw hasSqlDetails(error) ? queryFailed(messageOf(error)) : notReadOnly('a statement that could not be parsed');
  });
  const visitor = new TreeVisitor();
  try {
    for (const { stmt } of stmts) visitor.visit(stmt, []);
  } catch (error) {
    throw error instanceof RangeError ? notReadOnly('a statement that is nested too deeply') : error;
  }
  if (stmts.length !== 1) throw notReadOnly(stmts.length === 0 ? 'an empty statement' : 'more than one statement');
  return { reads: withRowValues(visitor.reads), calls: visitor.calls };
}

/** A checked query without its closing semicolon, for use as a subquery. Returns nothing for EXPLAIN and SHOW. */
export async function queryText(sql: string): Promise<string | undefined> {
  const [{ stmt, stmt_location: start = 0, stmt_len: length } = {}] = (await parse(sql)).stmts ?? [];
  if (!stmt || !('SelectStmt' in stmt)) return undefined;
  return Buffer.from(sql).toString('utf8', start, length ? start + length : undefined);
}

type Fields = Record<string, unknown>;

class TreeVisitor {
  readonly reads = noReads();
  readonly calls: Calls = { functions: [], attributes: [], operators: [], casts: [] };

  /** `from` gathers the tables of the nearest SELECT. */
  visit(node: unknown, from: TableRead[]): void {
    if (Array.isArray(node)) for (const item of node) this.visit(item, from);
    if (!isRecord(node)) return;
    for (const [key, value] of Object.entries(node)) {
      if (/^[A-Z]\w*Stmt$/.test(key) && !READS.includes(key)) throw notReadOnly(statementName(key));
      if (key === 'intoClause') throw notReadOnly('SELECT INTO');
      if (key === 'lockingClause') throw notReadOnly('FOR UPDATE or FOR SHARE, which locks rows');
      if (key === 'useOp' || key === 'operName') this.calls.operators.push(...namesOf(value).slice(-1));
      if (key === 'usingClause') this.reads.references.push(...namesOf(value).map((name) => [name.toLowerCase()]));
      if (isRecord(value)) this.visitNode(key, value, from);
      else this.visit(value, from);
    }
  }

  private visitNode(kind: string, node: Fields, outer: TableRead[]): void {
    const from: TableRead[] = 'targetList' in node || kind === 'JoinExpr' ? [] : outer;
    const alias = isRecord(node.alias) ? node.alias : undefined;
    const lower = (names: unknown[]): string[] => names.flatMap((name) => (name ? String(name).toLowerCase() : []));
    if (kind === 'RangeVar') {
      const name = lower([node.schemaname, node.relname]);
      // A list of column aliases can read any column by its position.
      from.push({ name, alias: lower([alias?.aliasname])[0], isWhole: alias?.colnames !== undefined });
      this.reads.tables.push(...from.slice(-1));
    } else if (kind === 'ColumnRef') {
      const names = namesOf(node.fields);
      if (names.join() !== '*') this.reads.references.push(lower(names));
      this.calls.attributes.push(...names.slice(1));
    } else if (kind === 'FuncCall') {
      const [name = '', schema = ''] = namesOf(node.funcname).reverse();
      this.calls.functions.push([schema, name]);
      this.reads.functions.push(name.toLowerCase());
    } else if (kind === 'A_Indirection') this.calls.attributes.push(...namesOf(node.indirection));
    else if (kind === 'A_Expr') this.calls.operators.push(...namesOf(node.name).slice(-1));
    else if (kind === 'typeName') this.calls.casts.push(...namesOf(node.names).slice(-1));

    this.visit(node, from);
    const hasStar = listOf(node.targetList).some((target) => {
      const value = Object(target).ResTarget?.val;
      return namesOf(value?.ColumnRef?.fields).join() === '*';
    });
    if (hasStar || (kind === 'JoinExpr' && (node.isNatural || alias))) for (const table of from) table.isWhole = true;
    if (kind === 'JoinExpr') outer.push(...from);
  }
}

/** The keywords for a type of node, such as DROP ROLE for `DropRoleStmt`. */
function statementName(nodeType: string): string {
  const words = nodeType.replace(/Stmt$/, '').replace(/\B[A-Z]/g, ' $&');
  return STATEMENT_NAMES[nodeType] ?? words.toUpperCase();
}

function namesOf(nodes: unknown): string[] {
  return (listOf(nodes) as Node[]).flatMap((node) => {
    if ('String' in node) return node.String.sval ?? '';
    return 'A_Star' in node ? '*' : [];
  });
}
