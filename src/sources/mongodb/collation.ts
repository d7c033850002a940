import type { CollationOptions } from 'mongodb';
import { BINARY, type Collation, ranksOf } from '../../model/extract.js';

/** A collection's default collation. MongoDB compares with ICU, as Node does. */
export function collationOf(options: CollationOptions | undefined): Collation | undefined {
  if (!options || options.locale === 'simple') return undefined;
  const { locale, strength = 3, caseLevel, caseFirst, numericOrdering, alternate } = options;
  const [tag = '', variant] = locale.split('@collation=');
  const ignoresCase = strength < 3 && !caseLevel;
  const ignoresAccents = strength === 1;
  const withAccents = ignoresCase ? 'accent' : 'variant';
  const withoutAccents = ignoresCase ? 'base' : 'case';
  const { compare } = new Intl.Collator(tag.replaceAll('_', '-'), {
    collation: variant
      ?.replace('phonebook', 'phonebk')
      .replace('traditional', 'trad') as Intl.CollatorOptions['collation'],
    sensitivity: ignoresAccents ? withoutAccents : withAccents,
    caseFirst: caseFirst === 'upper' || caseFirst === 'lower' ? caseFirst : undefined,
    numeric: numericOrdering,
    ignorePunctuation: alternate === 'shifted',
  });
  const folding = [ignoresCase && 'nocase', ignoresAccents && 'noaccent'].filter(Boolean).join('.');
  const language = tag.split('_', 1)[0] ?? 'en';
  return {
    name: `the collation ${locale} of strength ${strength}`,
    isDeterministic: false,
    approximations: folding ? [folding, `${folding}.${language}`] : [BINARY, language],
    rank: async (values) => ranksOf(values, compare),
  };
}
