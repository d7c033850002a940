import { shorten } from '../../support/wording.js';

const MAX_CHARS = 1200;
const MAX_LEVELS = 4;
const MAX_CHOICES = 20;
/** With `$ref`, a small schema can expand to a very large one. */
const MAX_NODES = 500;

type Schema = Record<string, unknown>;

/**
 * Writes a JSON Schema in TypeScript's notation, such as `{path: string, depth?: integer = 2}`, which takes far fewer
 * tokens.
 */
export function signatureOf(root: Schema): string {
  let nodes = 0;

  function render(node: unknown, level: number): string {
    const schema: Schema = Object(node);
    if (level > MAX_LEVELS * 2 || ++nodes > MAX_NODES) return '…';
    if (typeof schema.$ref === 'string') return render(resolve(root, schema.$ref), level + 1);
    if ('const' in schema) return JSON.stringify(schema.const);
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
    const choices = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(choices) && !schema.properties) return union(choices.map((choice) => render(choice, level + 1)));
    if (Array.isArray(schema.allOf) && !schema.properties)
      return schema.allOf.map((part) => render(part, level + 1)).join(' & ');
    if (Array.isArray(schema.type)) return union(schema.type.map((type) => render({ ...schema, type }, level + 1)));
    if (schema.type === 'array') {
      const item = render(schema.items, level + 1);
      return /^[^{]*\|/.test(item) ? `(${item})[]` : `${item}[]`;
    }
    if (level === 0 || (schema.properties && schema.type !== 'null')) return `{${fields(schema, level).join(', ')}}`;
    return typeof schema.type === 'string' ? schema.type : 'any';
  }

  function fields({ properties, required }: Schema, level: number): string[] {
    return Object.entries<Schema | null>(Object(properties)).map(([name, field]) => {
      const mark = Array.isArray(required) && required.includes(name) ? '' : '?';
      const hasDefault = field?.default !== undefined && field.default !== null;
      const byDefault = hasDefault ? ` = ${shorten(JSON.stringify(field.default), 40)}` : '';
      return `${name}${mark}: ${render(field, level + 2)}${byDefault}`;
    });
  }

  return shorten(render(root, 0), MAX_CHARS);
}

function union(choices: string[]): string {
  return [...choices.slice(0, MAX_CHOICES), ...(choices.length > MAX_CHOICES ? ['…'] : [])].join('|');
}

function resolve(root: Schema, reference: string): unknown {
  return reference
    .split('/')
    .slice(1)
    .reduce<unknown>((parent, key) => Object(parent)[key], root);
}
