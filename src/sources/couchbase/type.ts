import * as z from 'zod';
import { recognizeUrl, serverSettings } from '../../adapters/servers/server.js';
import { defineSourceType } from '../../model/source.js';
import { parseAddress, schemeOf } from '../../support/urls.js';
import { CollectionSource, inferenceSettings } from '../shared/collections.js';
import { checkParameters } from './parameters.js';

const QUERY_PORTS = [8093, 18093];

export const couchbaseType = defineSourceType({
  name: 'couchbase',
  version: 1,
  holds: 'table',
  isServer: true,
  takes: 'a couchbase:// URL',
  settings: {
    ...serverSettings,
    username: z.string().optional().describe('Unless the URL has it'),
    bucket: z.string().optional().describe('Where a query looks for a collection that it names alone'),
    scope: z.string().optional().describe('The same. Default: `_default`'),
    ...inferenceSettings,
  },
  dialect: {
    name: 'sql++',
    aliases: ['couchbase', 'n1ql', 'sqlpp'],
    quote: '`',
    hasBackslashEscapes: true,
    nullsSort: 'lowest',
    statistics: /^#?system\.(?:dictionary|prepareds|\w+_requests|awr)|\._system\./,
    missing: { table: /Keyspace not found.*?default:(\S+)/ },
  },

  async recognize(target) {
    const isQueryService =
      /^https?$/.test(schemeOf(target) ?? '') &&
      (QUERY_PORTS.includes(parseAddress(target)?.port ?? 0) || target.endsWith('/query/service'));
    return recognizeUrl(target, isQueryService ? ['http', 'https'] : ['couchbase', 'couchbases'], checkParameters);
  },

  async open(settings, context) {
    const { CouchbaseStore } = await import('./store.js');
    return new CollectionSource(new CouchbaseStore(settings), settings, context);
  },

  async openDatabase(settings) {
    const { CouchbaseDatabase } = await import('./database.js');
    return new CouchbaseDatabase(settings);
  },
});
