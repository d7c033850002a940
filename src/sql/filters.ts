// Reads the parts of a WHERE or ON clause that limit one column, such as `deleted_at IS NULL`.
import type { ast } from '@polyglot-sql/sdk';
import { UNKNOWN_VALUE } from './analysis.js';
import { quoteNames } from './quoting.js';

type Node = ast.Expression;

export interface Limit {
  operand: Node;
  condition: string;
  written?: string;
}

const COMPARISONS = { eq: '=', neq: '<>', gt: '>=', gte: '>=', lt: '<=', lte: '<=' } as const;
const MAX_LISTED_VALUES = 8;

/** The conditions that must all hold. One under OR need not hold, so it is left out. */
export function limitsIn(node: Node, isColumn: (node: Node) => boolean): Limit[] {
  if ('and' in node) return [node.and.left, node.and.right].flatMap((side) => limitsIn(side, isColumn));
  if ('paren' in node) return limitsIn(node.paren.this, isColumn);
  const limit = limitOf(node, isColumn);
  return limit && isColumn(limit.operand) ? [limit] : [];
}

function limitOf(node: Node, isColumn: (node: Node) => boolean): Limit | undefined {
  if (isColumn(node)) return { operand: node, condition: 'IS TRUE' };
  if ('not' in node) return { operand: node.not.this, condition: 'IS FALSE' };
  if ('is_null' in node) return test(node.is_null, 'NULL');
  if ('is_true' in node) return test(node.is_true, 'TRUE');
  if ('is_false' in node) return test(node.is_false, 'FALSE');
  if ('between' in node && !node.between.not) return { operand: node.between.this, condition: '>= ?' };
  if ('in' in node && !node.in.query) {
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
    if (isColumn(right) || 'subquery' in right) return undefined;
    // The ends of a period differ from one query to the next, so they are of no use to a reader.
    const value = operator === '=' || operator === '<>' ? literalText(right) : undefined;
    return { operand: left, condition: `${operator} ?`, written: value && `${operator} ${value}` };
  }
  return undefined;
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
