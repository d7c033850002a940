import { relative } from 'node:path';
import { Command } from 'commander';
import type { Config } from '../../app/config/config.js';
import type { NewSource } from '../../app/config/edit.js';
import { CONFIG_NAME, loadConfig, locateConfig } from '../../app/config/file.js';
import { LOCAL_USER } from '../../model/caller.js';
import { messageWithHint, PinaxError } from '../../model/errors.js';
import { scan } from '../../operations/scan.js';
import { SOURCE_TYPES } from '../../sources/registry.js';
import { schemeOf } from '../../support/urls.js';
import { lines } from '../../support/wording.js';
import { offerLogins } from './login-commands.js';
import { runAndPrint } from './operation-command.js';
import { note } from './output.js';
import { globalOptions, withApp } from './running.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

type Pairs = Record<string, string>;
type AddOptions = Omit<NewSource, 'target'> & { env?: Pairs; header?: Pairs; keep?: boolean };

/** Returns a parser for a repeatable flag whose value is a name, the separator and a value. */
function pairs(separator: string): (text: string, earlier?: Pairs) => Pairs {
  return (text, earlier) => {
    const at = text.indexOf(separator);
    // Commander's own error would repeat the text, which may be a secret.
    if (at < 1) throw new PinaxError('invalid_input', `Give a name, then "${separator}", then its value.`);
    return { ...earlier, [text.slice(0, at).trim()]: text.slice(at + 1).trim() };
  };
}

export function addCommand(): Command {
  return new Command('add')
    .description(`Add a source to ${CONFIG_NAME}, and scan it.`)
    .argument('<target>', `One of: ${SOURCE_TYPES.map((type) => type.takes).join(', ')}`)
    .argument('[args...]', "After `--` and a server's command, its arguments")
    .option('--name <name>', "The first part of its entries' paths. Default: from the target")
    .option('--type <type>', `One of ${SOURCE_TYPES.map((type) => type.name).join(', ')}. Default: from the target`)
    .option('--profile', "Sample a database's tables, and list their few distinct values to agents")
    .option(
      '--no-profile',
      'Sample no rows. With neither flag, a new database gets `profile: match`, unless its queries are billed',
    )
    .option('--history', "Learn from the engine's own record of queries")
    .option('--no-history', 'Do not. With neither flag, it is turned on where it can be read')
    .option('--ssh <user@host>', 'Reach a database server through this SSH host')
    .option('--include <glob>', 'Catalog only the paths that match, and let no query name another. Repeatable', collect)
    .option('--exclude <glob>', 'Leave out the paths that match, and let no query name them. Repeatable', collect)
    .option('--hide <glob>', 'Leave out the paths that match, but let a query name them. Repeatable', collect)
    .option('--deny <rule>', 'A table or column that is never read, such as `users.email`. Repeatable', collect)
    .option('--env <NAME=value>', "For a server's command. Repeatable", pairs('='))
    .option('--header <Name: value>', "For a server's URL. Repeatable", pairs(':'))
    .option('--keep', "Keep the source even if it can't be read now")
    .action(add);
}

async function add(target: string, args: string[], flags: AddOptions, command: Command): Promise<void> {
  // Extra arguments without `--` usually come from a glob, as in `pinax add docs/*`. Don't run them as a program.
  if (args.length > 0 && !process.argv.includes('--'))
    throw new PinaxError('invalid_input', 'Add one target at a time.', "Put `--` before a server's command.");
  const { env = {}, header = {}, keep, ...options } = flags;
  const { config, json } = globalOptions(command);
  const file = locateConfig(config);
  const { addSources } = await import('../../app/config/edit.js');
  const undo = (await import('../../app/config/remove.js')).prepareUndo(file);
  const isCommand =
    process.argv[process.argv.indexOf('--') + 1] === target && !target.startsWith('-') && !schemeOf(target);
  const added = await addSources(file, {
    target,
    type: isCommand ? SOURCE_TYPES.find((type) => type.import)?.name : undefined,
    ...options,
    launch: { args, env, headers: header },
    ask: process.stdin.isTTY ? (await import('./questions.js')).questions : undefined,
  });
  const started = process.uptime();
  const { names, needLogin } =
    added.names.length === 0
      ? { names: [], needLogin: [] }
      : await trySources(added.names, loadConfig(config), file, { undo, keep });
  for (const text of added.notes) note(text);
  if (names.length === 0) throw new PinaxError('not_found', `${target} has no server to add.`);
  note(`The ${names.length > 1 ? `sources ${names.join(', ')} are` : `source ${names} is`} in ${relative('.', file)}.`);

  const { turnOnHistory } = await import('../../app/config/turn-on-history.js');
  for (const name of names) {
    const advice = await turnOnHistory(loadConfig(config), file, name);
    if (advice) note(advice);
  }
  // The time that the user takes to answer does not count.
  const secondsBefore = process.uptime() - started;
  const waiting = process.stdin.isTTY ? await offerLogins(loadConfig(config), needLogin) : needLogin;
  if (process.stdin.isTTY) await (await import('./offer-embeddings.js')).offerEmbeddings(file);
  await withApp(loadConfig(config), async (app) => {
    await runAndPrint(app, scanAwaitingLogins(waiting, names), { sources: names }, { json, secondsBefore });
    if (process.exitCode || waiting.length > 0) return;
    if ((await app.context(LOCAL_USER).reader(names).entryCounts()).length > 0) return;
    note(`Found nothing to catalog. Check the target and any globs, or undo this with \`pinax remove ${names[0]}\`.`);
  });
}

/** Undoes each source that can't be read, unless `keep` is set, and returns the others. The last error is thrown if none is left. */
async function trySources(
  names: string[],
  config: Config,
  file: string,
  { undo, keep }: { undo: (name: string) => void; keep?: boolean },
): Promise<{ names: string[]; needLogin: string[] }> {
  const { whyUnreadable } = await import('../../app/config/try-source.js');
  // A wrong host keeps the user waiting, and so is often ended with Ctrl-C.
  const undoAll = (): void => {
    for (const name of names) undo(name);
    note('Nothing was saved.');
    process.kill(process.pid, 'SIGINT');
  };
  process.once('SIGINT', undoAll);
  const errors = await Promise.all(names.map((name) => whyUnreadable(config, file, name)));
  process.off('SIGINT', undoAll);

  const needLogin = names.filter((_, at) => errors[at]?.code === 'login_required');
  const kept = names.filter((name, at) => keep || !errors[at] || needLogin.includes(name));
  const failures = names.flatMap((name, at) => {
    const error = errors[at];
    if (!error || kept.includes(name)) return [];
    undo(name);
    const outcome = `Nothing was saved for ${name}. To save it anyway, add --keep.`;
    return new PinaxError(error.code, error.message, lines(error.hint, outcome));
  });
  const fatal = kept.length === 0 ? failures.pop() : undefined;
  for (const failure of failures) note(messageWithHint(failure));
  if (fatal) throw fatal;
  if (failures.length > 0) process.exitCode = 1;
  return { names: kept, needLogin };
}

/** A scan in which the sources that wait for a login don't count as failed, and only say what to run. */
function scanAwaitingLogins(waiting: string[], scanned: string[]): typeof scan {
  const isWaiting = ({ source }: { source: string }): boolean => waiting.includes(source);
  return {
    ...scan,
    failed: ({ failed_sources }) => !failed_sources.every(isWaiting),
    render: ({ failed_sources, ...result }) =>
      lines(
        scanned.length > waiting.length &&
          scan.render({ ...result, failed_sources: failed_sources.filter((failure) => !isWaiting(failure)) }),
        ...failed_sources.filter(isWaiting).map(({ message }) => message),
      ),
  };
}
