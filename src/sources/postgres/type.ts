import * as z from 'zod';
import { readParameters } from '../../adapters/postgres/parameters.js';
import { recognizeUrl, serverSettings } from '../../adapters/servers/server.js';
import { RelationalSource } from '../shared/relational.js';
import { defineSourceType } from '../source-type.js';
import { POSTGRES } from './dialect.js';

const SCHEMES = ['postgres', 'postgresql'];

export const postgresType = defineSourceType({
  name: 'postgres',
  version: 2,
  kinds: ['table'],
  isServer: true,
  uris: { schemes: SCHEMES, port: 5432 },
  takes: 'a postgres:// URL',
  settings: {
    ...serverSettings,
    allow_functions: z
      .array(z.string())
      .default([])
      .describe('Functions of your own that only read, though marked volatile'),
  },
  dialect: POSTGRES,
  recognize: async (target) => recognizeUrl(target, SCHEMES, readParameters),

  async open(settings, context) {
    const { PostgresEngine } = await import('./engine.js');
    return new RelationalSource(new PostgresEngine(settings), context);
  },

  async openDatabase(settings) {
    const { PostgresDatabase } = await import('./database.js');
    return new PostgresDatabase(settings);
  },
});
