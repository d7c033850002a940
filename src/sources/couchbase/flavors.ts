// Reads the result of Couchbase's INFER. It groups similar documents, and calls the description of each group a flavor.
import { SAMPLE_CHARS, type Sample } from '../../model/profile.js';
import { listOf } from '../../support/records.js';
import { count, type Inference, isIdKey } from '../shared/fields.js';

/** What INFER says of a document, a field or an array's items. For a union, the first three are parallel lists. */
export interface Descriptor {
  type?: string | string[];
  '#docs'?: number | number[];
  samples?: unknown[];
  properties?: Record<string, Descriptor>;
  items?: Descriptor | Descriptor[];
}

/** INFER cuts longer samples, and adds dots. */
const SAMPLE_BYTES = 30;
/** One more value than a profile lists, which shows whether a field has too many. */
export const SAMPLE_VALUES = 21;

type Visit = (field: string, type: string, documents: number, samples: unknown[]) => void;

export function inferenceOf(flavors: Descriptor[]): Inference {
  const inference: Inference = { documents: 0, fields: new Map() };
  for (const flavor of flavors) {
    inference.documents += Number(flavor['#docs'] ?? 0);
    visitFields(flavor, '', Number(flavor['#docs'] ?? 0), (field, type, documents) =>
      count(inference, field, type, documents),
    );
  }
  return inference;
}

/**
 * INFER gives each value once, without a count, so the values are spread evenly over the documents that have the field.
 * If there are more values than it gives, nothing says that they repeat, so each counts once.
 */
export function sampleFrom(flavors: Descriptor[]): Sample {
  const sample: Sample = new Map();
  const total = inferenceOf(flavors).documents;
  const cell = (value: unknown): string | null | undefined => {
    if (typeof value === 'object' || value === undefined) return value === null ? null : undefined;
    return Buffer.byteLength(String(value)) > SAMPLE_BYTES ? undefined : String(value).slice(0, SAMPLE_CHARS);
  };
  for (const flavor of flavors) {
    visitFields(flavor, '', Number(flavor['#docs'] ?? 0), (field, _, documents, samples) => {
      const period = samples.length < SAMPLE_VALUES ? samples.length : documents;
      const cells = Array.from({ length: documents }, (_, at) => cell(samples[at % period]));
      sample.set(field, [...(sample.get(field) ?? []), ...cells]);
    });
  }
  for (const cells of sample.values()) while (cells.length < total) cells.push(null);
  return sample;
}

function visitFields({ properties = {} }: Descriptor, prefix: string, documents: number, visit: Visit): void {
  for (const [key, descriptor] of Object.entries(properties)) {
    if (prefix === '' && key === '~meta') continue;
    const isMap = key.startsWith('Dictionary(string-to-') || (prefix !== '' && isIdKey(key));
    visitValue(descriptor, prefix + (isMap ? '*' : key), documents, visit);
  }
}

/**
 * Inside an array, INFER's counts are of items or are missing. So a field is never counted in more documents than its
 * parent.
 */
function visitValue(descriptor: Descriptor, field: string, inParent: number, visit: Visit): void {
  const isUnion = Array.isArray(descriptor.type);
  listOf(descriptor.type).forEach((type, at) => {
    const documents = Math.min(inParent, Number(listOf(descriptor['#docs'])[at] ?? inParent));
    visit(field, String(type), documents, listOf(isUnion ? descriptor.samples?.[at] : descriptor.samples));
    if (type === 'object') visitFields(descriptor, `${field}.`, documents, visit);
    if (type === 'array')
      for (const item of [descriptor.items ?? []].flat()) visitValue(item, `${field}[]`, documents, visit);
  });
}
