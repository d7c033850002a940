import { counted, lines, oneLine, shorten } from '../../support/wording.js';
import type { Missing } from './missing.js';

const MAX_SHOWN_CHARS = 200;

export interface AnswerResult {
  correct: boolean;
  /** Why it is not correct. */
  reason?: string;
  sql?: string;
  /** The model's prompts and replies. */
  tokens: number;
}

export interface QuestionResult {
  id?: string | number;
  question: string;
  line: number;
  complete: boolean;
  missing?: Missing;
  tokens?: number;
  /** The notes and files that were hidden from it. */
  hidden?: string[];
  answer?: AnswerResult;
  notice?: string;
  /** What is wrong with its reference. It then counts as a miss. */
  error?: string;
}

export interface EvalReport {
  questions: number;
  complete: number;
  complete_percent: number;
  errors: number;
  tokens: { budget: number; mean: number; max: number; total: number };
  /** With `--ask`, of the questions that have SQL. */
  answers?: { asked: number; correct: number; correct_percent: number; tokens: number };
  floor?: number;
  passed: boolean;
  /** Why the catalog may be incomplete. */
  notice?: string;
  results: QuestionResult[];
}

export function summarize(
  results: QuestionResult[],
  { maxTokens, floor, asked }: { maxTokens: number; floor?: number; asked?: number },
): EvalReport {
  const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
  const complete = results.filter((result) => result.complete).length;
  const correct = results.filter(({ answer }) => answer?.correct).length;
  const errors = results.filter(({ error }) => error).length;
  const sizes = results.flatMap(({ tokens }) => tokens ?? []);
  // The floor is compared with the exact share, since rounding could lift a share over it.
  const reaches = (part: number, whole: number): boolean => part * 100 >= (floor ?? 0) * whole;
  return {
    questions: results.length,
    complete,
    complete_percent: percent(complete, results.length),
    errors,
    tokens: {
      budget: maxTokens,
      mean: Math.round(sum(sizes) / Math.max(1, sizes.length)),
      max: Math.max(0, ...sizes),
      total: sum(sizes),
    },
    answers: asked
      ? {
          asked,
          correct,
          correct_percent: percent(correct, asked),
          tokens: sum(results.map(({ answer }) => answer?.tokens ?? 0)),
        }
      : undefined,
    floor,
    passed: errors === 0 && reaches(complete, results.length) && reaches(correct, asked ?? 0),
    results,
  };
}

export function renderReport(report: EvalReport, file: string): string {
  const { questions, complete, tokens, answers, errors, floor } = report;
  const hiding = report.results.filter(({ hidden }) => hidden?.length).length;
  return lines(
    ...report.results.map((result) => renderResult(result, file)),
    `Complete contexts: ${complete} of ${questions} (${report.complete_percent}%).`,
    `Tokens: ${tokens.mean} on average and ${tokens.max} at most, of a budget of ${tokens.budget}.`,
    answers &&
      `Answers with the reference's rows: ${answers.correct} of ${answers.asked} (${answers.correct_percent}%), for ${counted(answers.tokens, 'token')}.`,
    hiding > 0 && `${counted(hiding, 'question')} had a saved answer, which was hidden.`,
    errors > 0 && `Failed: ${counted(errors, 'reference')} must be corrected.`,
    errors === 0 && floor !== undefined && `${report.passed ? 'Passed' : 'Failed'}: the floor is ${floor}%.`,
    report.notice,
  );
}

function renderResult({ id, question, line, missing, answer, notice, error }: QuestionResult, file: string): string {
  const short = (text: string): string => shorten(oneLine(text), MAX_SHOWN_CHARS);
  const findings = [
    ...(missing?.tables ?? []).map((path) => `lacks the table ${path}`),
    ...(missing?.columns ?? []).map((column) => `lacks the column ${column}`),
    ...(missing?.joins ?? []).map((join) => `lacks the join ${join}`),
    answer?.reason && `wrong answer: ${short(answer.reason)}`,
    answer?.reason && answer.sql && `its SQL: ${short(answer.sql)}`,
    notice,
    error && `error: ${oneLine(error)}`,
  ].filter(Boolean);
  if (findings.length === 0) return '';
  return lines(
    `${file}:${line}: ${id === undefined ? '' : `[${id}] `}${short(question)}`,
    ...findings.map((text) => `  ${text}`),
  );
}

function percent(part: number, whole: number): number {
  return Math.round((1000 * part) / whole) / 10;
}
