// Reads the parts of a WHERE or ON clause that limit one column, such as `deleted_at IS NULL`.
import type { ast } from '@polyglot-sql/sdk';
import { isRecord } from '../support/records.js';
import { UNKNOWN_VALUE } from './analysis.js';
import { quoteNames } from './quoting.js';

type Node = ast.Expression;

export interface Limit {
  operand: Node;
  condition: string;
  written?: string;
}

const COMPARISONS = { eq: '=', neq: '<>', gt: '>', gte: '>=', lt: '<', lte: '<=' } as const;
const MAX_LISTED_VALUES = 8;

/** The parts of a condition that must all hold. One under OR, NOT or CASE need not hold, so it is no part of its own. */
export function conjunctsOf(node: Node): Node[] {
  if ('and' in node) return [node.and.left, node.and.right].flatMap(conjunctsOf);
  return 'paren' in node ? conjunctsOf(node.paren.this) : [node];
}

export function limitsIn(condition: Node, isColumn: (node: Node) => boolean): Limit[] {
  return conjunctsOf(condition)
    .flatMap((node) => limitOf(node, isColumn) ?? [])
    .filter(({ operand }) => isColumn(operand));
}

function limitOf(node: Node, isColumn: (node: Node) => boolean): Limit | undefined {
  if (isColumn(node)) return { operand: node, condition: 'IS TRUE' };
  if ('not' in node) return { operand: node.not.this, condition: 'IS FALSE' };
  if ('is_null' in node) return test(node.is_null, 'NULL');
  if ('is_true' in node) return test(node.is_true, 'TRUE');
  if ('is_false' in node) return test(node.is_false, 'FALSE');
  if ('between' in node && !node.between.not && !readsRows([node.between.low, node.between.high]))
    return { operand: node.between.this, condition: 'BETWEEN ? AND ?' };
  if ('in' in node && !node.in.query && !readsRows(node.in.expressions)) {
    const operator = node.in.not ? 'NOT IN' : 'IN';
    const values = node.in.expressions.map(literalText);
    const isListed = values.length > 0 && values.length <= MAX_LISTED_VALUES && !values.includes(undefined);
    return {
      operand: node.in.this,
      condition: `${operator} (?)`,
      written: isListed ? `${operator} (${values.join(', ')})` : undefined,
    };
  }
  for (const [type, operator] of Object.entries(COMPARISONS)) {
    if (!(type in node)) continue;
    const { left, right }: { left: Node; right: Node } = Object(node)[type];
    if (readsRows(right)) return undefined;
    const value = literalText(right);
    return { operand: left, condition: `${operator} ?`, written: value && `${operator} ${value}` };
  }
  return undefined;
}

/** Whether an expression has a column or a subquery. Compared with that, a column is joined rather than filtered. */
function readsRows(tree: unknown): boolean {
  if (Array.isArray(tree)) return tree.some(readsRows);
  return isRecord(tree) && (Boolean(tree.column || tree.select) || Object.values(tree).some(readsRows));
}

function test({ this: operand, not }: { this: Node; not: boolean }, value: string): Limit {
  return { operand, condition: `IS ${not ? 'NOT ' : ''}${value}` };
}

function literalText(node: Node): string | undefined {
  if ('boolean' in node) return node.boolean.value ? 'TRUE' : 'FALSE';
  if (!('literal' in node)) return undefined;
  const { literal } = node;
  if (literal.literal_type === 'string') return quoteNames([literal.value], "'");
  return literal.literal_type === 'number' && literal.value !== UNKNOWN_VALUE ? literal.value : undefined;
}
