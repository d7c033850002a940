import { createRequire } from 'node:module';

export const VERSION: string = createRequire(import.meta.url)('../../package.json').version;

/** "PNAX", in the header of a catalog's SQLite file. */
export const PINAX_APPLICATION_ID = 0x504e4158;
