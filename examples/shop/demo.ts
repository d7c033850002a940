import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { explainNativeModule } from '../../src/adapters/native-modules.js';
import { PinaxError } from '../../src/model/errors.js';
import { createShopDatabase } from './database.js';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function pinax(...args: string[]): void {
  console.log(`\n$ pinax ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  execFileSync(process.execPath, [here('../../dist/bin/main.js'), ...args], { cwd: here('.'), stdio: 'inherit' });
}

try {
  createShopDatabase(here('shop.sqlite'));
} catch (thrown) {
  const error = explainNativeModule(thrown);
  if (!(error instanceof PinaxError)) throw error;
  console.error(`${error.message}\n${error.hint}`);
  process.exit(1);
}
pinax('scan');
pinax('context', 'What was our revenue in each country?', '--max-tokens', '500');
pinax('search', 'When does an order count as revenue?', '--limit', '3');
pinax('section', 'metrics/revenue.md', 'Definition');
pinax('get', 'shop.orders');
if (process.stdout.isTTY) {
  console.log('\nOpen the address below in a browser. Ctrl-C ends this.');
  // The server takes the signal, and ends in order.
  process.on('SIGINT', () => {});
  pinax('serve', '--port', '0');
}
