import * as z from 'zod';
import { defineSourceType } from '../../core/source.js';
import { parseAddress, schemeOf } from '../../core/urls.js';
import { CollectionSource, inferenceSettings } from '../collections.js';
import { recognizeUrl, serverSettings } from '../server.js';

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
    ...inferenceSettings,
  },

  async recognize(target) {
    const isQueryService =
      /^https?$/.test(schemeOf(target) ?? '') &&
      (QUERY_PORTS.includes(parseAddress(target)?.port ?? 0) || target.endsWith('/query/service'));
    return recognizeUrl(target, isQueryService ? ['http', 'https'] : ['couchbase', 'couchbases']);
  },

  async open(settings, context) {
    const { CouchbaseStore } = await import('./store.js');
    return new CollectionSource(new CouchbaseStore(settings), settings, context);
  },
});
