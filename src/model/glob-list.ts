import * as z from 'zod';

/** A list of globs in the configuration. One string with commas is read as a list too. */
export const globListSchema = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(/,\s+/) : value),
  z.array(z.string().min(1)),
);
