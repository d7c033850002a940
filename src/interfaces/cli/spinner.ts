import type { App } from '../../app/app.js';
import { counted } from '../../support/wording.js';

/** The spinner's text for the background work that follows a scan. */
export const PREPARING_TEXT = 'Taking profiles and preparing search';

/** Runs `work`, and shows the progress of the scan in a spinner if standard error is a terminal. */
export async function withScanSpinner<Result>(
  app: App,
  work: () => Promise<Result>,
  text = 'Looking for changes',
): Promise<Result> {
  // Some terminals, as in CI, have a width of zero, on which the spinner would never finish a line.
  if (!process.stderr.isTTY || !process.stderr.columns) return work();
  const { default: ora } = await import('ora');
  const spinner = ora({ text, discardStdin: false }).start();
  app.sync.on('progress', ({ read, planned, derived }) => {
    if (text === PREPARING_TEXT && derived > 0) spinner.text = `The model has been through ${counted(derived, 'text')}`;
    if (planned !== 0 && text !== PREPARING_TEXT) spinner.text = scanProgressText(read, planned);
  });
  try {
    return await work();
  } finally {
    spinner.stop();
  }
}

function scanProgressText(read: number, planned: number): string {
  if (read === planned) return 'Resolving links';
  return `Read ${counted(read, 'entry', 'entries')}${read < planned ? ` of ${planned}` : ''}`;
}
