import type { ReactNode } from 'react';
import { shorten } from '../../src/support/wording.js';
import { List, Section } from '../parts/bits.js';

const SHOWN_APART = ['title', 'type', 'description'];
const MAX_CHARS = 300;
const MAX_ITEMS = 30;

export function Metadata({ metadata = {} }: { metadata?: Record<string, unknown> }): ReactNode {
  const fields = Object.entries(metadata).filter(([key]) => !SHOWN_APART.includes(key));
  return (
    fields.length > 0 && (
      <Section title="Metadata">
        <dl>
          {fields.map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>
                <Value value={value} />
              </dd>
            </div>
          ))}
        </dl>
      </Section>
    )
  );
}

function Value({ value }: { value: unknown }): ReactNode {
  if (!Array.isArray(value) || !value.some(isNested)) return shorten(inWords(value), MAX_CHARS);
  const items = value.slice(0, MAX_ITEMS).map((item) => shorten(inWords(item), MAX_CHARS));
  return <List items={value.length > MAX_ITEMS ? [...items, '…'] : items} />;
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function inWords(value: unknown): string {
  if (!isNested(value)) return String(value ?? '');
  const inner = (item: unknown): string => (isNested(item) ? `(${inWords(item)})` : inWords(item));
  const parts = Object.entries(value).map(([key, item]) => (Array.isArray(value) ? '' : `${key}: `) + inner(item));
  return parts.join(', ');
}
