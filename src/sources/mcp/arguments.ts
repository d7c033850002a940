import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { messageOf, PinaxError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import { signatureOf } from '../../text/signature.js';

/** A format is only a note, and servers add keywords of their own. */
const LENIENT = { strict: false, logger: false, validateFormats: false, validateSchema: false, meta: false } as const;

/** A tool's input schema, ready to judge arguments. */
export class InputSchema {
  /** Why it can't. Such a tool's arguments are left to its server. */
  readonly problem?: string;
  private readonly validate?: ValidateFunction;

  constructor(private readonly schema: unknown) {
    try {
      if (!isRecord(schema) || (schema.type ?? 'object') !== 'object')
        throw new Error('it does not describe an object');
      const { $schema = '', $async: _, ...rules } = schema;
      // Unicode mode refuses escapes such as `\_`, which other languages allow.
      const unicodeRegExp = /\\[pPu]\{/.test(JSON.stringify(rules));
      this.validate = new (/draft-0|2019-09/.test(String($schema)) ? Ajv : Ajv2020)({
        ...LENIENT,
        unicodeRegExp,
      }).compile(rules);
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  check(input: Record<string, unknown>): void {
    const error = this.validate?.(input) === false && this.validate.errors?.[0];
    if (error) throw new PinaxError('invalid_input', describe(error), `It takes ${signatureOf(Object(this.schema))}`);
  }
}

function describe({ instancePath, params, message }: ErrorObject): string {
  const key: string | undefined = params.missingProperty ?? params.additionalProperty;
  const place = ['arguments', ...instancePath.split('/').slice(1), ...(key === undefined ? [] : [key])].join('.');
  return `\`${place}\` ${key === undefined ? message : params.missingProperty ? 'is missing' : 'is not a known key'}.`;
}
