import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { REFERENCE_FILE, reference } from '../scripts/reference.js';
import { Project } from './support/project.js';

test('the reference is current (`npm run reference` writes it)', () => {
  expect(readFileSync(REFERENCE_FILE, 'utf8')).toBe(reference());
});

test('Pinax finds no fault in its own docs', async () => {
  const path = fileURLToPath(new URL('..', import.meta.url));
  const config = { sources: { pinax: { type: 'markdown', path, include: ['/README.md', '/docs'] } } };
  const catalog = await new Project({ 'pinax.yaml': JSON.stringify(config) }).open();
  expect((await catalog.scan()).total).toBeGreaterThan(3);
  expect((await catalog.validate()).issues).toEqual([]);
});
