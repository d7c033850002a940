import * as z from 'zod';
import { profileSetting } from '../../core/profile.js';
import { defineSourceType } from '../../core/source.js';
import { fileHeader } from '../file-header.js';
import { RelationalSource } from '../relational.js';

export const duckdbType = defineSourceType({
  name: 'duckdb',
  version: 1,
  holds: 'table',
  takes: 'a DuckDB file',
  settings: { path: z.string().min(1).describe('The database file'), profile: profileSetting.default(true) },
  // Eight bytes of checksum come first.
  recognize: async (target) => (fileHeader(target, 12)?.slice(8) === 'DUCK' ? { path: target } : undefined),

  async open({ path }, context) {
    const { DuckdbEngine } = await import('./engine.js');
    return new RelationalSource(new DuckdbEngine(path), context);
  },
});
