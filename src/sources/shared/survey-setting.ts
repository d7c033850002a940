import * as z from 'zod';
import { higherIsStricter } from '../../model/restrictions.js';
import { withTraits } from '../../model/setting-traits.js';

const WEEK_SECS = 604_800;
const SECS = z.int().min(1).max(WEEK_SECS);
const DESCRIPTION = 'The least time between two surveys by `serve` or `watch`';

/** `survey_secs`, for a source whose surveys cost money or much time. */
export function surveySecs(defaultSecs: number): z.ZodDefault<z.ZodInt> {
  return withTraits(SECS.default(defaultSecs).describe(DESCRIPTION), { stricter: higherIsStricter });
}

/** The same, where the default depends on the source's other settings. */
export function optionalSurveySecs(defaultText: string): z.ZodOptional<z.ZodInt> {
  return SECS.optional().describe(`${DESCRIPTION}. ${defaultText}`);
}
