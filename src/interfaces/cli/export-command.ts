import type { Command } from 'commander';
import { loadConfig } from '../../app/config/file.js';
import { LOCAL_USER } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { exportCatalog, exportPieces } from '../../operations/export.js';
import type { Operation, OperationContext } from '../../operations/operation.js';
import { parseInput } from '../../operations/parse-input.js';
import { completenessNotice, sourceStates } from '../../operations/source-states.js';
import { counted, lines } from '../../support/wording.js';
import { commandWithInputs } from './operation-command.js';
import { asWriteError, writeOut } from './out-file.js';
import { note, print, printJson } from './output.js';
import { globalOptions, withApp } from './running.js';

export function exportCommand(): Command {
  const [command, readInput] = commandWithInputs(exportCatalog as Operation);
  return command.option('--out <path>', 'Write to this file, or for okf into this folder').action(async () => {
    const input = parseInput(exportCatalog, readInput());
    const { out } = command.opts();
    const { config, json } = globalOptions(command);
    await withApp(loadConfig(config), async (app) => {
      const context = app.context(LOCAL_USER);
      if (input.format === 'json' || (json && !out)) return writeOut(exportPieces(context, input), out);
      if (!out || out === '-')
        throw new PinaxError('invalid_input', 'A bundle is a folder of files.', 'Name it with `--out`.');
      return exportBundle(context, input.sources, out, json);
    });
  });
}

async function exportBundle(
  context: OperationContext,
  sources: string[] | undefined,
  folder: string,
  json?: boolean,
): Promise<void> {
  const { writeBundle } = await import('../../catalog/export/write-bundle.js');
  // Stale files are removed only for fully read sources. In any other, a missing entry may just not be read yet.
  const states = await sourceStates(context, sources);
  const sourcesToPrune = states.filter(({ state }) => state === 'current').map(({ name }) => name);
  const { files = [] } = await exportCatalog.run(context, { format: 'okf', sources, profiles: false });
  const report = await writeBundle(files, folder, sourcesToPrune).catch((error) => {
    throw asWriteError(folder, error);
  });
  const notice = await completenessNotice(context, sources);
  if (notice) note(notice);
  if (json) return printJson(report);
  const { written, unchanged, removed, kept } = report;
  print(
    lines(
      ...kept.map((path) => `Kept ${path}, which a person has edited. Delete it to have it written again.`),
      `${folder}: ${counted(written, 'file')} written, ${unchanged} unchanged, ${removed} removed, ${kept.length} kept.`,
    ),
  );
}
