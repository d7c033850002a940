import { codeOf, messageOf, PinaxError } from '../../../model/errors.js';
import { explainNativeModule } from '../../native-modules.js';

/**
 * Turns an error of the file or its disk into a message for the user. Any other error is a bug, and is left as it is.
 */
export function explainSqliteError(error: unknown, file: string): unknown {
  const code = codeOf(error);
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new PinaxError(
      'store_unavailable',
      `The catalog ${file} is damaged: ${messageOf(error)}.`,
      'Move the file away and run `pinax scan`.',
    );
  }
  if (/^(SQLITE_(BUSY|FULL|IOERR|CANTOPEN|READONLY|PERM)|E[A-Z]+$)/.test(code)) {
    return new PinaxError('store_unavailable', `Can't use the catalog ${file}: ${messageOf(error)}.`);
  }
  return explainNativeModule(error);
}
