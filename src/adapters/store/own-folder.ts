import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** A `.pinax` folder ignores itself in git. Any other folder is the user's. */
export function createOwnFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const rules = join(folder, '.gitignore');
  if (basename(folder) === '.pinax' && !existsSync(rules)) writeFileSync(rules, '*\n');
}
