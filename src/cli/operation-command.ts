import { Argument, Command, Option } from 'commander';
import type { App } from '../app.js';
import { loadConfig } from '../config/file.js';
import { LOCAL_USER } from '../core/caller.js';
import { listOf } from '../core/records.js';
import { compactSchema, itemOf, type JsonSchema, propertiesOf } from '../operations/json-schema.js';
import type { Operation } from '../operations/operation.js';
import { OPERATIONS, type OperationName, parseInput } from '../operations/registry.js';
import { print, printJson, printStream } from './output.js';
import { globalOptions, scanning, withApp } from './running.js';

/** The command for an operation, with an argument or a flag for each input. */
export function operationCommand(name: OperationName, operation: Operation): Command {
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
    const option = optionFor(key, property);
    command.addOption(option);
    flags.set(key, option.attributeName());
  }
  if (name === 'scan') command.option('--no-wait', 'Leave profiles to a later run');
  if (operation.stream) command.option('--out <file>', 'Write to this file');
  // A question is often typed without quotes.
  const takesWords = positional.at(-1) === 'query';
  command.allowExcessArguments(takesWords);

  return command.action(async () => {
    const options = command.opts();
    const values = takesWords ? [command.args.join(' ')] : command.args;
    const input = Object.fromEntries([
      ...Object.entries(operation.commandDefaults ?? {}),
      ...positional.map((key, at) => [key, values[at]]),
      ...[...flags].map(([key, attribute]) => [key, options[attribute]]),
    ]);
    const parsed = parseInput(operation, input);
    const { config, json } = globalOptions(command);
    await withApp(loadConfig(config), (app) =>
      operation.stream
        ? printStream(operation.stream(app.context(LOCAL_USER), parsed), options.out)
        : runAndPrint(app, name, input, { json, wait: options.wait }),
    );
  });
}

export async function runAndPrint(
  app: App,
  name: OperationName,
  input: unknown,
  { json, wait = true }: { json?: boolean; wait?: boolean },
): Promise<void> {
  const operation = OPERATIONS[name] as Operation;
  const run = (): Promise<Record<string, unknown>> => app.run(name, input, LOCAL_USER);
  const result = await (operation.writes ? scanning(app, run) : run());
  if (json) printJson(result);
  else print(operation.render(result));
  if (operation.failed?.(result)) process.exitCode = 1;
  if (operation.writes && wait)
    await scanning(app, () => app.sync.settled(app.sync.sources.names, true), 'Taking profiles');
}

/** A list repeats its flag, in the singular. */
export function flagFor(key: string, property: JsonSchema): string {
  return `--${(property.type === 'array' ? key.replace(/(?<=status)es$|s$/, '') : key).replaceAll('_', '-')}`;
}

function optionFor(key: string, property: JsonSchema): Option {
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
  const isText = !['integer', 'number', 'boolean'].includes(String(item.type));
  const read = (text: string): unknown =>
    !isText && /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(text) ? JSON.parse(text) : text;
  const placeholder = isText ? 'text' : item.type === 'boolean' ? 'true|false' : 'number';
  return new Option(`${flag} <${placeholder}>`, description).argParser((text, earlier: unknown) =>
    isList ? [...listOf(earlier), read(text)] : read(text),
  );
}
