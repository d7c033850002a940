// ClickHouse, over its HTTP interface. `engine.ts` reads the schema for the catalog, and `database.ts` runs queries,
// which `guard.ts` checks first. `login.ts` decides which settings a request may carry.

import { recognizeUrl, serverSettings, sourceAddress } from '../../adapters/servers/server.js';
import { historySettings } from '../../model/history.js';
import { RelationalSource } from '../shared/relational.js';
import { optionalSurveySecs } from '../shared/survey-setting.js';
import { defineSourceType } from '../source-type.js';
import { CLICKHOUSE } from './dialect.js';
import { endpointOf, HTTP_PORT, isCloud, SCHEMES } from './endpoint.js';

/** An idle service of ClickHouse Cloud costs no compute, and each survey wakes it. */
const CLOUD_SURVEY_SECS = 24 * 3600;

export const clickhouseType = defineSourceType({
  name: 'clickhouse',
  version: 1,
  kinds: ['table'],
  isServer: true,
  address: ({ url }) => sourceAddress(url, { schemes: SCHEMES, defaultPort: HTTP_PORT, pathsHaveDatabase: true }),
  takes: 'a clickhouse:// URL',
  settings: {
    ...serverSettings,
    ...historySettings,
    survey_secs: optionalSurveySecs('A day for ClickHouse Cloud, which each survey wakes'),
  },
  surveyIntervalSecs: ({ url, survey_secs }) => survey_secs ?? (isCloud(url) ? CLOUD_SURVEY_SECS : undefined),
  // Each read goes through a week of the server's log.
  historyIntervalSecs: 3600,
  dialect: CLICKHOUSE,
  statementTables: /^system\.(?:\w+_log(?:_\d+)?|processes|query_cache|asynchronous_inserts|mutations|errors)$/,

  async recognize(target, { isChosen } = {}) {
    const settings = recognizeUrl(target, isChosen ? [...SCHEMES, 'http', 'https'] : SCHEMES);
    // A URL with a variable can be checked only once that has its value.
    if (settings && !settings.url.includes('${')) endpointOf(settings);
    return settings;
  },

  async open(settings, context) {
    const { ClickhouseEngine } = await import('./engine.js');
    return new RelationalSource(new ClickhouseEngine(settings), context);
  },

  async openDatabase(settings) {
    const { ClickhouseDatabase } = await import('./database.js');
    return new ClickhouseDatabase(settings);
  },
});
