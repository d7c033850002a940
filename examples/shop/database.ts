import { readFileSync, rmSync } from 'node:fs';
import Database from 'better-sqlite3';

const CUSTOMERS = 60;
const ORDERS = 400;
const COUNTRIES = ['DE', 'FR', 'JP', 'NL', 'US'];
const PRODUCTS: [name: string, category: string, priceCents: number][] = [
  ['Sencha', 'green tea', 890],
  ['Jasmine pearls', 'green tea', 1450],
  ['Assam', 'black tea', 690],
  ['Earl Grey', 'black tea', 750],
  ['Rooibos', 'herbal tea', 590],
  ['Glass teapot', 'teaware', 3200],
  ['Steel strainer', 'teaware', 900],
];

/** Writes the shop's database, with the same made-up rows every time. */
export function createShopDatabase(file: string): void {
  rmSync(file, { force: true });
  const db = new Database(file);
  db.exec(readFileSync(new URL('schema.sql', import.meta.url), 'utf8'));
  const insert = (table: string, ...values: unknown[]): unknown =>
    db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(values);

  db.transaction(() => {
    for (const [at, product] of PRODUCTS.entries()) insert('products', at + 1, ...product);
    for (let id = 1; id <= CUSTOMERS; id++) {
      insert('customers', id, `customer${id}@example.com`, COUNTRIES[id % COUNTRIES.length], day(-id));
    }
    for (let id = 1; id <= ORDERS; id++) {
      const placed = Math.floor(id * 0.85);
      const status = id > ORDERS - 5 ? 'placed' : id % 23 === 0 ? 'cancelled' : id % 17 === 0 ? 'refunded' : 'shipped';
      const shipped = status === 'shipped' || status === 'refunded' ? day(placed + 2) : null;
      insert('orders', id, 1 + ((id * id + id * 7) % 59), status, day(placed), shipped, id % 3 === 0 ? 0 : 490);
      for (let line = 0; line <= id % 3; line++) {
        const product = (id + line * 2) % PRODUCTS.length;
        insert('order_lines', id, product + 1, 1 + ((id + line) % 4), PRODUCTS[product]?.[2]);
      }
    }
  })();
  db.close();
}

function day(daysIntoYear: number): string {
  return new Date(Date.UTC(2026, 0, 1 + daysIntoYear)).toISOString().slice(0, 10);
}
