import { messageOf } from '../../src/model/errors.js';
import { mayLoseDigits, parseExactJson } from '../../src/model/formats/exact-json.js';

export interface Field {
  name: string;
  kind: 'text' | 'number' | 'choice' | 'json';
  choices: unknown[];
  isRequired: boolean;
  description?: string;
  fallback?: string;
}

/** One for each top-level property. What has no plain type is typed as JSON. */
export function fieldsOf({ properties, required }: Record<string, unknown> = {}): Field[] {
  return Object.entries(Object(properties)).map(([name, schema]) => {
    const { type, enum: listed, description, default: fallback } = Object(schema);
    // The catalog holds a schema's long integers rounded, so they are typed rather than chosen.
    const choices =
      Array.isArray(listed) && !mayLoseDigits(JSON.stringify(listed))
        ? listed
        : type === 'boolean'
          ? [true, false]
          : [];
    const isNumber = type === 'number' || type === 'integer';
    return {
      name,
      kind: choices.length > 0 ? 'choice' : type === 'string' ? 'text' : isNumber ? 'number' : 'json',
      choices,
      isRequired: Array.isArray(required) && required.includes(name),
      description: typeof description === 'string' ? description : undefined,
      fallback: typeof fallback === 'string' ? fallback : JSON.stringify(fallback),
    };
  });
}

/** A field left empty is not sent. Controls are named with a dot in front, since a name such as `elements` would hide the form's own. */
export function argumentsOf(fields: Field[], form: FormData): Record<string, unknown> {
  const values = fields.flatMap(({ name, kind }) => {
    const text = String(form.get(`.${name}`) ?? '');
    if (text === '') return [];
    try {
      return [[name, kind === 'text' ? text : parseExactJson(kind === 'number' ? asJsonNumber(text) : text)]];
    } catch (error) {
      throw new Error(`${name} is not JSON: ${messageOf(error)}`);
    }
  });
  return Object.fromEntries(values);
}

/** A number field also takes `007` and `.5`. */
function asJsonNumber(text: string): string {
  return text.replace(/^(-?)0*(?=\d)/, '$1').replace(/(?<!\d)\./, '0.');
}
