import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import * as z from 'zod';
import { defineSourceType } from '../../core/source.js';

const MAGIC = 'SQLite format 3\0';

export const sqliteType = defineSourceType({
  name: 'sqlite',
  version: 1,
  takes: 'a SQLite file',
  settings: { path: z.string().min(1).describe('The database file') },

  async recognize(target) {
    if (!statSync(target, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = await open(target);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(MAGIC.length)).finally(() => file.close());
    // SQLite writes nothing to a new database until it has a table.
    const isNew = bytesRead === 0 && /\.(?:db|sqlite)3?$/i.test(target);
    return isNew || buffer.toString('latin1') === MAGIC ? { path: target } : undefined;
  },

  async open({ path }, context) {
    const { SqliteSource } = await import('./sqlite-source.js');
    return new SqliteSource(path, context);
  },
});
