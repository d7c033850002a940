import { defineSourceType } from '../../core/source.js';
import { RelationalSource } from '../relational.js';
import { recognizeUrl, serverSettings } from '../server.js';

export const mysqlType = defineSourceType({
  name: 'mysql',
  version: 1,
  holds: 'table',
  isServer: true,
  takes: 'a mysql:// URL',
  settings: serverSettings,
  recognize: async (target) => recognizeUrl(target, ['mysql', 'mariadb']),

  async open(settings, context) {
    const { MysqlEngine } = await import('./engine.js');
    return new RelationalSource(new MysqlEngine(settings), context);
  },
});
