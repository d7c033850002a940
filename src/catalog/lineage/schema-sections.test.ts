import { expect, test } from 'vitest';
import { scannedTables } from '../../../test/support/project.js';

const ORDERS = 'CREATE TABLE orders (id INTEGER, "unit price" REAL, extra JSON, units NUMERIC(10,0))';
const table = (head, ...rows) => [head, head.replace(/[^|]+/g, ' - '), ...rows].map((row) => `| ${row} |\n`).join('');
const columns = (...rows) => table('Column | Type', ...rows);

test.each([
  [`# Schema\n${columns('`"unit price"` | real', '`orders.id` | int', '`extra.gift` | bool', '`extra[]` | int')}`, []],
  [`# Schema\n${columns('`units` | integer', '`units` | numeric(10)', '~~`gone`~~ | text')}`, []],
  [`# Schema\n${columns('`id` | int')}\nIndexes:\n\n${table('Name | Type', '`orders_pkey` | btree')}`, []],
  [`# Schema\n${table('Field | Value', 'Owner | finance')}`, []],
  ['# Columns\n## id\n- `paid`: One of its values\n- `sent`: Another', []],
  [`# Schema\n## Indexes\n${table('Name | Type', '`pk` | btree')}\n## Columns\n${columns('`gone` | text')}`, ['gone']],
  [`# Schema\n- \`main\`\n# Columns\n${columns('`gone` | text')}\n# Other\n${columns('`other` | text')}`, ['gone']],
  [`# Fields\n${columns('`gone.inner` | text')}`, ['gone.inner']],
  ['# Table schema\n- **`gone`** (text): Bold', ['gone']],
])('%s', async (body, missing) => {
  const page = `---\nresource: pinax://shop/main/orders\n---\n${body}`;
  const { catalog } = await scannedTables({ shop: ORDERS }, { 'a.md': page });
  const { issues } = await catalog.validate({ checks: ['drift'] });
  expect(issues.map(({ message }) => /no column (\S+)/.exec(message)?.[1] ?? message)).toEqual(missing);
});
