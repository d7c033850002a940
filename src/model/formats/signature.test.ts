import { expect, test } from 'vitest';
import { signatureOf } from './signature.js';

test.each([
  [{}, '{}'],
  [
    { properties: { a: { type: 'string' }, b: { type: 'integer', default: 2 } }, required: ['a'] },
    '{a: string, b?: integer = 2}',
  ],
  [
    { properties: { a: { type: 'array', items: { enum: ['x', 1] } }, b: { type: ['string', 'null'] } } },
    '{a?: ("x"|1)[], b?: string|null}',
  ],
  [{ properties: { a: { $ref: '#/$defs/A' } }, $defs: { A: { properties: { b: null } } } }, '{a?: {b?: any}}'],
  [{ properties: { next: { $ref: '#' } } }, '{next?: {next?: {next?: …}}}'],
])('%j reads %s', (schema, signature) => {
  expect(signatureOf(schema)).toBe(signature);
});
