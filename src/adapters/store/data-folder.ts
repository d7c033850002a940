import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/**
 * Creates a folder for Pinax's files. Only a folder named `.pinax` gets a `.gitignore`, since any other is the user's.
 */
export function createDataFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const rules = join(folder, '.gitignore');
  if (basename(folder) === '.pinax' && !existsSync(rules)) writeFileSync(rules, '*\n');
}
