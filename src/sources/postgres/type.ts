import { defineSourceType } from '../../core/source.js';
import { RelationalSource } from '../relational.js';
import { recognizeUrl, serverSettings } from '../server.js';

export const postgresType = defineSourceType({
  name: 'postgres',
  version: 1,
  holds: 'table',
  isServer: true,
  takes: 'a postgres:// URL',
  settings: serverSettings,
  recognize: async (target) => recognizeUrl(target, ['postgres', 'postgresql']),

  async open(settings, context) {
    const { PostgresEngine } = await import('./engine.js');
    return new RelationalSource(new PostgresEngine(settings), context);
  },
});
