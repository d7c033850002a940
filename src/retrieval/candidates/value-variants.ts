// Turns the values that a question may name into variants of its words, so that BM25F scores them like any other term.
import type { Phrase } from '../../model/terms/value-terms.js';
import type { QuestionWord } from '../question/words.js';
import { WEIGHTS } from '../weights.js';

interface ValueVariant {
  wordIndex: number;
  term: string;
  confidence: number;
  /** The question may have the value by chance. */
  isDoubtful: boolean;
}

/** `found` are the question's phrases that some table holds. A value of several words stands for each of them. */
export function valueVariants(
  found: Phrase[],
  words: QuestionWord[],
  vocabulary: ReadonlyMap<string, string>,
): ValueVariant[] {
  const indexOfStem = new Map(words.map(({ stem }, at) => [stem, at]));
  const whole = found.filter((phrase) => !found.some((other) => isInside(phrase, other)));
  return whole.flatMap((phrase) => {
    const asked = phrase.stems.filter((stem) => indexOfStem.has(stem));
    const isSchemaWord = asked.length === 1 && vocabulary.has(asked[0] ?? '');
    const isDoubtful = !phrase.isName && (phrase.isEveryday || isSchemaWord);
    const variant = { term: phrase.term, confidence: isDoubtful ? WEIGHTS.doubtfulValue : 1, isDoubtful };
    return asked.map((stem) => ({ ...variant, wordIndex: indexOfStem.get(stem) ?? 0 }));
  });
}

/** Whether `phrase` is only a part of `other`, as "York" is of "New York". */
function isInside(phrase: Phrase, other: Phrase): boolean {
  return other.start <= phrase.start && phrase.end <= other.end && other.end - other.start > phrase.end - phrase.start;
}
