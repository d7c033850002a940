import Database from 'better-sqlite3';
import { codeOf, messageOf, PinaxError } from '../../core/errors.js';
import { memoize } from '../../core/records.js';
import { MIGRATIONS } from './migrations.js';

/** "PNAX", in the file's header. */
const APPLICATION_ID = 0x504e4158;
const BUSY_TIMEOUT_MS = 60_000;

type Parameters = Record<string, unknown>;

/** A connection to a catalog's file that prepares each statement once. Lists and objects are bound as JSON by callers. */
export class Connection {
  readonly db: Database.Database;
  private readonly prepared = memoize((sql: string) => this.db.prepare(sql));
  private vectorFunctions?: Promise<void>;

  constructor(readonly file: string) {
    this.db = new Database(file, { timeout: BUSY_TIMEOUT_MS });
    // SQLite's own `lower` knows only ASCII.
    this.db.function('lowercase', { deterministic: true }, (text) =>
      typeof text === 'string' ? text.toLowerCase() : null,
    );
  }

  all<Row>(sql: string, parameters: Parameters = {}): Row[] {
    return this.prepared(sql).all(parameters) as Row[];
  }

  get<Row>(sql: string, parameters: Parameters = {}): Row | undefined {
    return this.prepared(sql).get(parameters) as Row | undefined;
  }

  /** The first column of every row. */
  column<Value>(sql: string, parameters: Parameters = {}): Value[] {
    return this.prepared(sql).pluck().all(parameters) as Value[];
  }

  /** Takes named parameters as one object, or positional ones, which are faster. */
  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    return this.prepared(sql).run(...parameters);
  }

  write<Result>(work: () => Result): Result {
    return this.db.transaction(work).immediate();
  }

  loadVectorFunctions(): Promise<void> {
    this.vectorFunctions ??= import('sqlite-vec').then(({ load }) => load(this.db));
    return this.vectorFunctions;
  }

  /** The file's format, 0 if it is empty. Refuses a newer format and any other program's database. */
  format(): number {
    const { id, format, objects } = this.get<{ id: number; format: number; objects: number }>(
      `SELECT application_id AS id, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS objects
       FROM pragma_application_id, pragma_user_version`,
    ) ?? { id: 0, format: 0, objects: 0 };
    if (id !== APPLICATION_ID && objects > 0) {
      throw new PinaxError('invalid_config', `${this.file} is not a Pinax catalog.`, 'Set `store` to another file.');
    }
    if (format > MIGRATIONS.length) {
      throw new PinaxError(
        'store_unavailable',
        `${this.file} has format ${format}, and this Pinax reads formats up to ${MIGRATIONS.length}.`,
        'Upgrade Pinax.',
      );
    }
    return format;
  }

  migrate(): void {
    // Most pages of text then fit in one. It has an effect only on a new file.
    this.db.pragma('page_size = 8192');
    this.useWriteAheadLog();
    this.write(() => {
      for (const script of MIGRATIONS.slice(this.format())) this.db.exec(script);
      this.db.pragma(`application_id = ${APPLICATION_ID}`);
      this.db.pragma(`user_version = ${MIGRATIONS.length}`);
    });
  }

  /** SQLite doesn't wait for the lock that this needs, and two processes may create a catalog together. */
  private useWriteAheadLog(): void {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        this.db.pragma('journal_mode = WAL');
        return;
      } catch (error) {
        if (!codeOf(error).startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      }
    }
  }
}

/** Turns a fault of the file or its disk into a message for the user. Anything else is a bug, and stays as it is. */
export function explainFault(error: unknown, file: string): unknown {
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
  return error;
}
