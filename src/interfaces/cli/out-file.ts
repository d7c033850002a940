import { createWriteStream } from 'node:fs';
import { chmod, realpath, rename, rm, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import { holdsKindWith } from '../../model/kinds.js';
import { SOURCE_TYPES } from '../../sources/registry.js';

/** Writes what `--out` names, where `-` is standard output. A file appears only once it is whole, so a failure leaves what was there. */
export async function writeOut(pieces: AsyncIterable<string>, file = '-'): Promise<void> {
  try {
    await (file === '-' ? pipeline(pieces, process.stdout) : replaceFile(pieces, file));
  } catch (error) {
    throw cantWrite(file === '-' ? 'the output' : file, error);
  }
}

/** A fault of the disk as a message. Anything else stays as it is. */
export function cantWrite(what: string, error: unknown): unknown {
  return /^E[A-Z]+$/.test(codeOf(error))
    ? new PinaxError('invalid_input', `Can't write ${what}: ${messageOf(error)}.`)
    : error;
}

async function replaceFile(pieces: AsyncIterable<string>, named: string): Promise<void> {
  const existing = await stat(named).catch(() => undefined);
  // Such as a pipe, which renaming would replace.
  if (existing && !existing.isFile()) return pipeline(pieces, createWriteStream(named));
  const file = existing ? await realpath(named) : named;
  for (const type of existing?.size ? SOURCE_TYPES : [])
    if (holdsKindWith(type, 'hasRows') && (await type.recognize(file)))
      throw new PinaxError(
        'invalid_input',
        `${named} is a database, which Pinax never overwrites.`,
        'Name another file.',
      );

  const draft = `${file}.${process.pid}.part`;
  try {
    await pipeline(pieces, createWriteStream(draft, { mode: existing?.mode }));
    if (existing) await chmod(draft, existing.mode);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
