import * as z from 'zod';
import { readParameters } from '../../adapters/postgres/parameters.js';
import { recognizeUrl, serverSettings } from '../../adapters/servers/server.js';
import { defineSourceType } from '../../model/source.js';
import { RelationalSource } from '../shared/relational.js';

const SCHEMES = ['postgres', 'postgresql'];

export const postgresType = defineSourceType({
  name: 'postgres',
  version: 2,
  holds: 'table',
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
  dialect: {
    name: 'postgres',
    aliases: ['postgresql', 'pgsql', 'pg'],
    numbersParameters: true,
    quote: '"',
    lowersNames: true,
    nullsSort: 'highest',
    statistics:
      /^pg_toast|(?:^|\.)pg_(?:stats\w*|statistic|statistic_ext_data|stat_(?:activity|statements|get_\w*activity)|mcv_list_items|largeobject)$/,
    missing: { table: /^relation "(.+)" does not exist/, column: /^column "?(.+?)"? does not exist/ },
  },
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
