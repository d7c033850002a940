import { recognizeUrl, serverSettings } from '../../adapters/servers/server.js';
import { defineSourceType } from '../../model/source.js';
import { RelationalSource } from '../shared/relational.js';
import { readParameters } from './parameters.js';

const SCHEMES = ['mysql', 'mariadb'];

export const mysqlType = defineSourceType({
  name: 'mysql',
  version: 2,
  holds: 'table',
  isServer: true,
  uris: { schemes: SCHEMES, port: 3306, pathsHaveDatabase: true },
  takes: 'a mysql:// URL',
  settings: serverSettings,
  dialect: {
    name: 'mysql',
    aliases: ['mariadb'],
    quote: '`',
    hasBackslashEscapes: true,
    nullsSort: 'lowest',
    statistics:
      /^(?:performance_schema|sys)\.|(?:^|\.)(?:column_stat(?:istic)?s|processlist|innodb_(?:trx|locks|ft_\w+)|general_log|slow_log|optimizer_trace|query_cache_info|events_statements_\w+|data_locks)$/,
    missing: { table: /^Table '(.+)' doesn't exist/, column: /^Unknown column '(.+?)'/ },
  },
  recognize: async (target) => recognizeUrl(target, SCHEMES, readParameters),

  async open(settings, context) {
    const { MysqlEngine } = await import('./engine.js');
    return new RelationalSource(new MysqlEngine(settings), context);
  },

  async openDatabase(settings) {
    const { MysqlDatabase } = await import('./database.js');
    return new MysqlDatabase(settings);
  },
});
