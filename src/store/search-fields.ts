import type { Entry } from '../core/entry.js';
import { indexTerms } from '../text/terms.js';

export type SearchFields = [title: string, description: string, headings: string, body: string];

/** How much a term counts in each field. */
export const FIELD_WEIGHTS = [10, 5, 2, 1] as const;

export function searchFields({ title, description = '', keywords, passages }: Entry): SearchFields {
  return [
    indexTerms(title),
    indexTerms(description),
    indexTerms([...passages.map((passage) => passage.heading ?? ''), ...keywords].join('\n')),
    indexTerms(passages.map((passage) => passage.text).join('\n')),
  ];
}
