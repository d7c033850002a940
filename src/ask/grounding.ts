import type { Message } from '../llm/chat.js';
import { listed } from '../text/wording.js';

const NUMBER = /\d+(?:,\d{3})*(?:\.\d+)?/g;

/** A small model that has no rows to answer from makes up a figure. Single digits pass, since they number lists. */
export function unfoundedFigures(answer: string, prompt: Message[]): string | undefined {
  const shown = new Set(prompt.flatMap(({ content }) => content.match(NUMBER) ?? []).map(magnitudeOf));
  const unfounded = [...new Set(answer.match(NUMBER))].filter(
    (number) => number.length > 1 && !shown.has(magnitudeOf(number)),
  );
  return unfounded.length > 0
    ? `No query ran, and nothing that the model was shown says ${listed(unfounded)}.`
    : undefined;
}

function magnitudeOf(number: string): number {
  return Number(number.replaceAll(',', ''));
}
