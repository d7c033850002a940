import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { hasExactNumber, withDoubles } from '../../model/formats/exact-json.js';
import { signatureOf } from '../../model/formats/signature.js';
import { isRecord } from '../../support/records.js';

/** A format is only a note, and servers add keywords of their own. */
const LENIENT = { strict: false, logger: false, validateFormats: false, validateSchema: false, meta: false } as const;

/** Rounding can break these rules where the exact numbers keep them. */
const NEED_EXACT_NUMBERS = ['uniqueItems', 'multipleOf', 'exclusiveMinimum', 'exclusiveMaximum', 'not', 'oneOf'];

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

  /** Ajv knows only doubles, so what depends on the further digits is left to the server. */
  check(input: Record<string, unknown>): void {
    const errors = (this.validate?.(withDoubles(input)) === false && this.validate.errors) || [];
    const [error] = errors;
    if (error && !errors.some((each) => mayComeFromRounding(each, input)))
      throw new PinaxError('invalid_input', describe(error), `It takes ${signatureOf(Object(this.schema))}`);
  }
}

function mayComeFromRounding({ keyword, instancePath }: ErrorObject, input: unknown): boolean {
  const keys = instancePath.split('/').slice(1);
  const value = keys.reduce((parent, key) => Object(parent)[key.replaceAll('~1', '/').replaceAll('~0', '~')], input);
  return NEED_EXACT_NUMBERS.includes(keyword) && hasExactNumber(value);
}

function describe({ instancePath, params, message }: ErrorObject): string {
  const key: string | undefined = params.missingProperty ?? params.additionalProperty;
  const place = ['arguments', ...instancePath.split('/').slice(1), ...(key === undefined ? [] : [key])].join('.');
  return `\`${place}\` ${key === undefined ? message : params.missingProperty ? 'is missing' : 'is not a known key'}.`;
}
