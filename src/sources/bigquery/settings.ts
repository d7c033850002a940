import { resolve } from 'node:path';
import * as z from 'zod';
import { serverSettings } from '../../adapters/servers/server.js';
import { ANY_VALUE, parameterNamed, refuseUnknown } from '../../adapters/servers/url-parameters.js';
import { accessSettings } from '../../model/access.js';
import { PinaxError } from '../../model/errors.js';
import { historySettings } from '../../model/history.js';
import { lowerIsStricter } from '../../model/restrictions.js';
import { PATH, withTraits } from '../../model/setting-traits.js';
import { surveySecs } from '../shared/survey-setting.js';

/** BigQuery bills at least this much for each table in a query. */
const MIN_BYTES_BILLED = 10 * 2 ** 20;

export const bigquerySettings = {
  url: z.string().min(1).describe('`bigquery://project`, or `bigquery://project/dataset`. Commas separate datasets'),
  billing_project: z.string().optional().describe("The project that runs and pays for queries, if it is not the URL's"),
  location: z.string().optional().describe('Where queries run, such as `EU`. By default, where their tables are'),
  key_file: withTraits(
    z.string().optional().describe('A JSON file of credentials, in place of the default ones'),
    PATH,
  ),
  token: z.string().optional().describe('An OAuth access token, in place of credentials. Best given as a variable'),
  endpoint: z.string().optional().describe("The address of a private endpoint or an emulator, in place of Google's"),
  max_bytes_billed: withTraits(
    z
      .int()
      .min(MIN_BYTES_BILLED)
      .default(10 * 2 ** 30)
      .describe('A query that would read more is refused. The default is 10 GiB'),
    { stricter: lowerIsStricter },
  ),
  profile: serverSettings.profile,
  ...accessSettings,
  ...historySettings,
  read_timeout_secs: serverSettings.read_timeout_secs.describe('How long one request may take'),
  survey_secs: surveySecs(3600),
};
export type BigQuerySettings = z.output<z.ZodObject<typeof bigquerySettings>>;

/** Older projects have their organisation's domain in front, as in `example.com:shop`. */
export const PROJECT_ID = /(?:[a-z\d.-]+:)?[a-z][a-z\d-]*/;
const URL_FORM = new RegExp(`^bigquery://(${PROJECT_ID.source})(?:/(\\w+(?:,\\w+)*)?)?$`);

/** What a source catalogs. Without datasets, it is all that the login sees in the project. */
export interface Scope {
  project: string;
  datasets: string[];
}

export function parseScope(url: string): Scope | undefined {
  const [, project, datasets] = URL_FORM.exec(url) ?? [];
  return project ? { project, datasets: [...new Set(datasets?.split(','))] } : undefined;
}

export function scopeOf(url: string): Scope {
  const scope = parseScope(url);
  if (scope) return scope;
  throw new PinaxError(
    'invalid_config',
    'The `url` is not of the form bigquery://project or bigquery://project/dataset.',
    "Give the project's id, not its name or number. In the configuration, all else has a key of its own.",
  );
}

/** `credentials_path` and `billing_project_id` are SQLAlchemy's names. */
const PARAMETERS = {
  billing_project: ['billing_project', 'billing_project_id'],
  location: ['location'],
  key_file: ['key_file', 'credentials_path'],
  endpoint: ['endpoint'],
  max_bytes_billed: ['max_bytes_billed', 'maximum_bytes_billed'],
};

/** The settings for a URL that was given to `pinax add`. Each of its parameters becomes a key. */
export function settingsOfUrl(target: string): Record<string, unknown> {
  const [url = '', query] = target.split(/\?(.*)/s);
  if (!url.includes('${')) scopeOf(url);
  const parameters = new URLSearchParams(query);
  const known = Object.values(PARAMETERS).flat();
  refuseUnknown(parameters, Object.fromEntries(known.map((name) => [name, /bytes/.test(name) ? /^\d+$/ : ANY_VALUE])));

  const settings: Record<string, unknown> = { url };
  for (const [key, names] of Object.entries(PARAMETERS)) {
    const value = parameterNamed(parameters, names);
    if (!value) continue;
    if (key === 'max_bytes_billed') settings[key] = Number(value);
    else settings[key] = key === 'key_file' && !/^[~$]/.test(value) ? resolve(value) : value;
  }
  return settings;
}
