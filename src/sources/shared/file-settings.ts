import * as z from 'zod';
import { accessSettings } from '../../model/access.js';
import { profileSetting } from '../../model/profile.js';

/** The keys that every database in a local file takes. */
export const databaseFileSettings = {
  path: z.string().min(1).describe('The database file'),
  profile: profileSetting.default('match'),
  ...accessSettings,
};
