import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import type { App } from '../../app/app.js';
import { loadConfig } from '../../app/config/file.js';
import { LOCAL_USER } from '../../model/caller.js';
import { messageOf } from '../../model/errors.js';
import { parseExactJson } from '../../model/formats/exact-json.js';
import type { Progress } from '../../model/tool.js';
import { compactSchema, itemOf, type JsonSchema, propertiesOf } from '../../operations/json-schema.js';
import { modelJobsNotice } from '../../operations/notices.js';
import type { Operation } from '../../operations/operation.js';
import { parseInput } from '../../operations/parse-input.js';
import { listOf } from '../../support/records.js';
import { note, print, printJson } from './output.js';
import { globalOptions, withApp } from './running.js';
import { interruptSignal } from './signals.js';
import { withScanSpinner } from './spinner.js';

/** Generates the command that runs an operation and prints its result. */
export function operationCommand(operation: Operation): Command {
  const [command, readInput] = commandWithInputs(operation);
  if (operation.command === 'scan')
    command.option('--no-wait', 'Leave profiles, embeddings and descriptions to a later run');
  return command.action(async () => {
    const { wait } = command.opts();
    const input = readInput();
    parseInput(operation, input);
    const { config, json } = globalOptions(command);
    await withApp(loadConfig(config), (app) => runAndPrint(app, operation, input, { json, wait }), {
      reportsTrust: operation.command === 'status',
    });
  });
}

/**
 * Builds a command with an argument or flag for each input. Also returns a function that reads the input after parsing.
 */
export function commandWithInputs(operation: Operation): [Command, () => Record<string, unknown>] {
  const command = new Command(operation.command).description(operation.description);
  const schema = compactSchema(operation.input, 'input');
  const positional = operation.positional ?? [];
  const flags = new Map<string, string>();

  for (const [key, property] of propertiesOf(schema)) {
    if (operation.commandDefaults?.[key] !== undefined) continue;
    if (positional.includes(key)) {
      command.addArgument(new Argument(schema.required?.includes(key) ? `<${key}>` : `[${key}]`, property.description));
      continue;
    }
    const option = optionFor(key, property, operation.forwards ? parseExactJson : JSON.parse);
    command.addOption(option.makeOptionMandatory(schema.required?.includes(key) ?? false));
    flags.set(key, option.attributeName());
  }
  // A question is often typed without quotes, so its words are joined into one argument.
  const takesWords = ['query', 'question'].includes(positional.at(-1) ?? '');
  command.allowExcessArguments(takesWords);

  const readInput = (): Record<string, unknown> => {
    const values = takesWords ? [command.args.join(' ')] : command.args;
    return Object.fromEntries([
      ...Object.entries(operation.commandDefaults ?? {}),
      ...positional.map((key, at) => [key, values[at]]),
      ...[...flags].map(([key, attribute]) => [key, command.getOptionValue(attribute)]),
    ]);
  };
  return [command, readInput];
}

interface PrintOptions {
  json?: boolean;
  /** Whether a scan also waits for profiles, descriptions and embeddings. Its time then includes them. */
  wait?: boolean;
  signal?: AbortSignal;
  /** How long the user has waited for this scan already. */
  secondsBefore?: number;
}

export async function runAndPrint(
  app: App,
  operation: Operation,
  input: unknown,
  { json, wait = true, signal, secondsBefore = 0 }: PrintOptions,
): Promise<Record<string, unknown>> {
  const options = operation.reportsProgress ? { signal: signal ?? interruptSignal(), onProgress: noteProgress } : {};
  const run = (): Promise<Record<string, unknown>> => app.perform(operation, input, LOCAL_USER, options);
  const runAndWait = async (): Promise<Record<string, unknown>> => {
    const started = process.uptime() - secondsBefore;
    const result = await run();
    if (wait) await app.sync.settled(app.sync.sources.names, true);
    const duration_secs = Number((process.uptime() - started).toFixed(3));
    return 'duration_secs' in result ? { ...result, duration_secs } : result;
  };
  const result = await (operation.writes ? withScanSpinner(app, runAndWait) : run());
  if (json) printJson(result);
  else print(operation.render(result));
  if (operation.failed?.(result)) process.exitCode = 1;
  const notice = operation.writes && wait && (await modelJobsNotice(app.context(LOCAL_USER)));
  if (notice) note(notice);
  return result;
}

function noteProgress({ progress, total, message }: Progress): void {
  note([progress, total && `of ${total}`, message].filter((part) => part !== undefined).join(' '));
}

/** The flag for an input. A list is given by repeating its flag, so that flag is singular: `--kind` for `kinds`. */
export function flagFor(key: string, property: JsonSchema): string {
  const isRepeated = property.type === 'array' && !takesJson(property);
  const name = isRepeated ? key.replace(/(?<=status)es$|s$/, '') : key;
  return `--${name.replaceAll('_', '-')}`;
}

function takesJson(property: JsonSchema): boolean {
  return itemOf(property).type === 'object';
}

function parseJson(text: string, parse: (json: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${messageOf(error)}.`);
  }
}

function optionFor(key: string, property: JsonSchema, parse: (json: string) => unknown): Option {
  if (takesJson(property))
    return new Option(`${flagFor(key, property)} <json>`, property.description).argParser((text) =>
      parseJson(text, parse),
    );
  const isList = property.type === 'array';
  const item = itemOf(property);
  const flag = flagFor(key, property);
  const help = [
    property.description,
    item.enum && `One of ${item.enum.join(', ')}`,
    isList && 'Repeatable',
    property.default && `Default: ${property.default}`,
  ];
  const description = help.filter(Boolean).join('. ');
  if (property.default === false) return new Option(flag, description);
  return new Option(`${flag} <${placeholderFor(item)}>`, description).argParser((text, earlier: unknown) => {
    const value = parseValue(text, item);
    return isList ? [...listOf(earlier), value] : value;
  });
}

function placeholderFor({ type }: JsonSchema): string {
  if (type === 'boolean') return 'true|false';
  return type === 'integer' || type === 'number' ? 'number' : 'text';
}

/** Converts a flag's text to the schema's type. Text that does not fit is left for input validation to report. */
function parseValue(text: string, { type }: JsonSchema): unknown {
  if (type === 'string') return text;
  const isNumberOrBoolean = /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(text);
  if (type === 'integer' || type === 'number' || type === 'boolean') return isNumberOrBoolean ? JSON.parse(text) : text;

  // The schema allows several types, as for a query's parameters. Quotes force a string.
  if (/^(?:null|".*")$/s.test(text)) return parseJson(text);
  if (!isNumberOrBoolean) return text;
  // A number stays text if converting would change it, as with `1.50` or a very long id.
  const value: unknown = JSON.parse(text);
  const isLossless = String(value) === text && (text.length < 16 || Number.isSafeInteger(value));
  return isLossless ? value : text;
}
