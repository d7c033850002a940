import * as z from 'zod';
import { serverSettings } from '../../adapters/servers/server.js';
import { accessSettings } from '../../model/access.js';
import { historySettings } from '../../model/history.js';
import { stricterAllowList } from '../../model/restrictions.js';
import { PATH, withTraits } from '../../model/setting-traits.js';
import { surveySecs } from '../shared/survey-setting.js';

const { url, profile, connect_timeout_secs, read_timeout_secs } = serverSettings;

export const snowflakeSettings = {
  url,
  password: z
    .string()
    .optional()
    .describe("The password, the token, or the private key's passphrase. Best given as a variable"),
  private_key_file: withTraits(z.string().optional().describe('A PEM file with the private key of a key pair'), PATH),
  private_key: z.string().optional().describe('The same key as text. Best given as a variable'),
  token_file: withTraits(z.string().optional().describe('A file with the token, which is read at each login'), PATH),
  profile,
  ...accessSettings,
  ...historySettings,
  allow_functions: withTraits(
    z.array(z.string()).default([]).describe('Cortex, external and table functions that a query may call'),
    { stricter: stricterAllowList },
  ),
  survey_secs: surveySecs(3600),
  connect_timeout_secs,
  read_timeout_secs,
};
export type SnowflakeSettings = z.output<z.ZodObject<typeof snowflakeSettings>>;
