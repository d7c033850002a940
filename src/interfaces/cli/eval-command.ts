import { Command, InvalidArgumentError } from 'commander';
import { loadConfig } from '../../app/config/file.js';
import type { Progress } from '../../model/tool.js';
import { getContext } from '../../operations/get-context.js';
import { parseInput } from '../../operations/parse-input.js';
import { note, print, printJson } from './output.js';
import { globalOptions, withApp } from './running.js';
import { interruptSignal } from './signals.js';

export function evalCommand(): Command {
  return new Command('eval')
    .description("Score a team's own questions: whether each context has what the answer needs.")
    .argument('<file>', 'YAML: a list of items, each with a `question` and its `sql` or `tables`')
    .option('--max-tokens <number>', 'The budget of each context. Default: 2000', Number)
    .option('--ask', "Also have the model answer, and compare its rows with the reference's")
    .option(
      '--floor <percent>',
      'Exit with status 1 if fewer contexts are complete, or fewer answers right',
      parseFloor,
    )
    .action(async (file: string, options: { maxTokens?: number; ask?: boolean; floor?: number }, command: Command) => {
      const { config, json } = globalOptions(command);
      const budget = getContext.input.pick({ max_tokens: true });
      const { max_tokens: maxTokens } = parseInput({ input: budget }, { max_tokens: options.maxTokens });
      const questions = (await import('../../app/eval/questions-file.js')).readQuestions(file);
      const { evaluate } = await import('../../app/eval/evaluate.js');
      const { renderReport } = await import('../../app/eval/report.js');
      const onProgress = options.ask
        ? ({ progress, total }: Progress): void => note(`${progress} of ${total}`)
        : undefined;
      const settings = { maxTokens, asks: options.ask, floor: options.floor, onProgress, signal: interruptSignal() };
      const report = await withApp(loadConfig(config), (app) => evaluate(app, questions, settings));
      if (json) printJson(report);
      else print(renderReport(report, file));
      if (!report.passed) process.exitCode = 1;
    });
}

/** `0.8` is refused. Read as 0.8%, it would let nearly every run pass. */
function parseFloor(text: string): number {
  const floor = /^\d+(?:\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  const looksLikeShare = floor > 0 && floor <= 1 && !text.endsWith('%');
  if (floor <= 100 && !looksLikeShare) return floor;
  throw new InvalidArgumentError('Give a percentage from 0 to 100, such as 80 or 80%.');
}
