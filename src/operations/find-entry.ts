import type { StoredEntry } from '../adapters/store/reader.js';
import { lookUp } from '../catalog/lookup/paths.js';
import { PinaxError } from '../model/errors.js';
import type { OperationContext } from './operation.js';
import { completenessNotice } from './source-states.js';

/** Finds the entry that a caller means. If there is none and the catalog may be out of date, the error says so. */
export async function findEntry(context: OperationContext, typed: string): Promise<StoredEntry> {
  const reader = context.reader();
  try {
    const entry = await reader.entry(await lookUp(reader, typed));
    if (entry) return entry;
    throw new PinaxError('not_found', `"${typed}" has just been deleted.`);
  } catch (error) {
    if (!(error instanceof PinaxError) || error.code !== 'not_found') throw error;
    const notice = await completenessNotice(context);
    throw notice ? new PinaxError('not_found', `${error.message} ${notice}`, error.hint) : error;
  }
}
