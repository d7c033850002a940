import type { IncomingMessage } from 'node:http';
import { Tokenizer, TokenParser } from '@streamparser/json';
import { Digits, jsonText, type TypedCell } from '../../model/cells.js';
import {
  type Cursor,
  cursorOf,
  type Database,
  type LiveObject,
  MAX_FETCH_BYTES,
  notReadOnly,
  queryFailed,
  type RunLimits,
  rowsTooLarge,
  type SqlStatement,
} from '../../model/database.js';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import type { Extract } from '../../model/extract.js';
import type { Reads } from '../../model/reads.js';
import { holdsValues, type Inspect } from '../../model/value-shape.js';
import type { Warning } from '../../model/warning-schema.js';
import { addWarning } from '../../model/warnings.js';
import { isRecord, listOf } from '../../support/records.js';
import { documentRows } from '../shared/documents.js';
import { checkSqlpp } from './guard.js';
import { type CouchbaseSettings, collectionNames, QueryService, quoted, readReply } from './service.js';

const WRITE_REFUSED = '1000';
/** Error codes that are not about the statement: the login failed, or the node is unavailable. */
const SERVICE_ERRORS = /^(?:2120|10000|118[0-2]|1201)$/;

export class CouchbaseDatabase implements Database<SqlStatement> {
  private readonly service: QueryService;

  constructor(private readonly settings: CouchbaseSettings) {
    this.service = new QueryService(settings);
  }

  async check({ sql }: SqlStatement): Promise<Reads> {
    return checkSqlpp(sql);
  }

  run(statement: SqlStatement, limits: RunLimits): Cursor {
    return {
      ...cursorOf((columns, warnings) => this.rows(statement, limits, { columns, warnings })),
      isOpenEnded: true,
    };
  }

  extract(statement: SqlStatement, limits: RunLimits): Extract {
    const inspect: Inspect = (value) => holdsValues(value) ?? cellOf(value);
    return cursorOf((columns, warnings) => this.rows(statement, limits, { columns, warnings }, inspect));
  }

  /** Couchbase has no views, so a name can stand only for its own collection. */
  async lookUp({ tables }: Reads): Promise<LiveObject[]> {
    const { bucket, scope } = this.settings;
    return tables.map(({ name }) => ({
      names: name.length > 1 ? name : collectionNames(name[0] ?? '', bucket, scope),
    }));
  }

  selectAll(collection: string[], fields?: string[]): SqlStatement {
    const selected = fields?.map((field) => quoted(['d', field])).join(', ') ?? 'd.*';
    return { sql: `SELECT ${selected || '1 AS _'} FROM ${quoted(collection)} AS d` };
  }

  async close(): Promise<void> {
    this.service.close();
  }

  private async *rows(
    { sql, params = [] }: SqlStatement,
    { signal, timeoutMs }: RunLimits,
    { columns, warnings }: Omit<Cursor, 'rows'>,
    inspect?: Inspect,
  ): Cursor['rows'] {
    const { bucket, scope = '_default' } = this.settings;
    const request = {
      statement: sql,
      args: params.length > 0 ? params : undefined,
      query_context: bucket && `default:${quoted([bucket, scope])}`,
    };
    const rowOf = documentRows(columns, cellOf, inspect);
    let response: IncomingMessage | undefined;
    try {
      response = await this.service.send(request, timeoutMs, signal);
      for await (const part of partsOf(response, warnings)) {
        if ('signature' in part) {
          // The signature names every selected field, so a field that all rows lack still gets a column.
          const fields = Object.keys(part.signature).filter((name) => name !== '*');
          rowOf(Object.fromEntries(fields.map((name) => [name, null])));
        } else {
          yield rowOf(isRecord(part.row) && !(part.row instanceof Digits) ? part.row : { value: part.row });
        }
      }
    } catch (error) {
      const code = codeOf(error);
      if (error instanceof PinaxError) throw error;
      if (code === WRITE_REFUSED) throw notReadOnly('a statement that Couchbase counts as a write');
      throw /^\d+$/.test(code) && !SERVICE_ERRORS.test(code)
        ? queryFailed(messageOf(error))
        : this.service.fault(error, response);
    }
  }
}

/** Keeps as `Digits` any number that JavaScript would round. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    const value = Number(text);
    const isExact = Number.isInteger(value)
      ? Number.isSafeInteger(value) && /^-?\d+(?:\.0+)?$/.test(text)
      : String(value) === text;
    return isExact ? value : (new Digits(text) as never);
  }
}

/** Yields the rows as they arrive. Errors may follow the rows, so the end of the body is checked too. */
async function* partsOf(
  response: IncomingMessage,
  warnings: Warning[],
): AsyncGenerator<{ row: unknown } | { signature: object }> {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({
    paths: ['$.results.*', '$.signature', '$.status', '$.errors', '$.warnings'],
    keepStack: false,
  });
  const ready: ({ row: unknown } | { signature: object })[] = [];
  const rest: Record<string, unknown> = {};
  tokenizer.onToken = (token) => parser.write(token);
  parser.onValue = ({ key, value }) => {
    if (key === 'warnings')
      for (const { code, msg } of listOf(value).map(Object)) addWarning(warnings, 'engine', `${msg} (code ${code})`);
    else if (typeof key === 'number') ready.push({ row: value });
    else if (key === 'signature' && isRecord(value)) ready.push({ signature: value });
    else rest[String(key)] = value;
  };
  let bytes = 0;
  for await (const chunk of response) {
    try {
      tokenizer.write(chunk);
    } catch {
      throw new SyntaxError();
    }
    bytes = ready.length > 0 ? 0 : bytes + chunk.length;
    if (bytes > MAX_FETCH_BYTES) throw rowsTooLarge();
    yield* ready.splice(0);
  }
  readReply(rest);
}

function cellOf(value: unknown): TypedCell {
  if (value === null || value === undefined) return null;
  if (value instanceof Digits) return [value.text, 'number', /^-?\d+$/.test(value.text) ? 'exact' : 'float'];
  if (typeof value === 'number') return [value, 'number', Number.isInteger(value) ? 'exact' : 'float'];
  if (typeof value === 'boolean') return [value, 'boolean', 'boolean'];
  if (typeof value === 'string') return [value, 'string', 'text'];
  return [jsonText(value), Array.isArray(value) ? 'array' : 'object', 'json'];
}
