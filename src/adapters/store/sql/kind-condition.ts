import { kindsWith, type Trait } from '../../../model/kinds.js';

/** A SQL condition that is true where the column `kind` holds a kind with this trait. */
export function kindHas(trait: Trait): string {
  const literals = kindsWith(trait).map((kind) => `'${kind}'`);
  return `kind IN (${literals.join(', ')})`;
}
