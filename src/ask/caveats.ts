import type { Message } from '../adapters/llm/chat.js';
import { counted, lines, listed, oneLine } from '../support/wording.js';
import type { State } from './state.js';

const NUMBER = /\d+(?:,\d{3})*(?:\.\d+)?/g;

/** What must be said beside an answer, whatever the model has written. */
export function caveatsOn(state: State): string {
  const { answer = '', prompt = [], rows, receipt } = state;
  return lines(
    looseningIn(state),
    state.computationFault,
    !rows && unfoundedFigures(answer, prompt),
    receipt?.stale && 'The computation is past its date for review.',
    state.hasSomeRows && 'The model saw only the first of the rows.',
    ...(rows?.warnings ?? []).map(({ message }) => message),
    rows?.truncated && `The result was cut, and has ${counted(rows.rows.length, 'row')}.`,
  );
}

/** Says how a wider statement differs from the one that found nothing, by the words between what they share at both ends. */
export function looseningIn({ empty, statement, rows }: State): string | undefined {
  if (!empty || !statement || !rows) return undefined;
  const [before, after] = [oneLine(empty.statement.sql).split(' '), oneLine(statement.sql).split(' ')];
  while (before.length > 0 && before[0] === after[0]) for (const words of [before, after]) words.shift();
  while (before.length > 0 && before.at(-1) === after.at(-1)) for (const words of [before, after]) words.pop();
  const [dropped, added] = [before.join(' '), after.join(' ')];
  const change =
    dropped && added
      ? `with \`${added}\` in place of \`${dropped}\``
      : dropped
        ? `without \`${dropped}\``
        : `with \`${added}\``;
  return `The first query found nothing. This comes from a looser one, ${change}.`;
}

/** A small model that has no rows to answer from makes up a figure. Single digits pass, since they number lists. */
function unfoundedFigures(answer: string, prompt: Message[]): string | undefined {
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
