import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { messageOf, PinaxError } from '../../model/errors.js';
import { hasExactNumber, withDoubles } from '../../model/formats/exact-json.js';
import { signatureOf } from '../../model/formats/signature.js';
import { isRecord } from '../../support/records.js';

/** Validation is lenient because `format` is only an annotation, and servers add keywords of their own. */
const LENIENT = { strict: false, logger: false, validateFormats: false, validateSchema: false, meta: false } as const;

/** Rounded numbers can violate these keywords even though the exact numbers satisfy them. */
const NEED_EXACT_NUMBERS = ['uniqueItems', 'multipleOf', 'exclusiveMinimum', 'exclusiveMaximum', 'not', 'oneOf'];

/** A tool's input schema, compiled to validate arguments. */
export class InputSchema {
  /** Why the schema could not be compiled. Validation is then left to the tool's server. */
  readonly problem?: string;
  private readonly validate?: ValidateFunction;

  constructor(private readonly schema: unknown) {
    try {
      if (!isRecord(schema) || (schema.type ?? 'object') !== 'object')
        throw new Error('it does not describe an object');
      const { $schema = '', $async: _, ...rules } = schema;
      // Unicode mode refuses escapes such as `\_`, which other languages allow.
      const unicodeRegExp = /\\[pPu]\{/.test(JSON.stringify(rules));
      const Validator = /draft-0|2019-09/.test(String($schema)) ? Ajv : Ajv2020;
      this.validate = new Validator({ ...LENIENT, unicodeRegExp }).compile(rules);
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  /**
   * Throws if the arguments are invalid. Ajv handles only doubles, so checks that need more digits are left to the
   * server.
   */
  check(input: Record<string, unknown>): void {
    if (!this.validate || this.validate(withDoubles(input))) return;
    const errors = this.validate.errors ?? [];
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
  const field = ['arguments', ...instancePath.split('/').slice(1), ...(key === undefined ? [] : [key])].join('.');
  if (key === undefined) return `\`${field}\` ${message}.`;
  return `\`${field}\` ${params.missingProperty ? 'is missing' : 'is not a known key'}.`;
}
