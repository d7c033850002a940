import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { ASK_FILE, withDiagram } from '../scripts/ask-diagram.js';
import { REFERENCE_FILE, reference } from '../scripts/reference.js';
import { Project } from './support/project.js';

test('the reference and the diagram are current (`npm run reference` writes them)', () => {
  expect(readFileSync(REFERENCE_FILE, 'utf8')).toBe(reference());
  const page = readFileSync(ASK_FILE, 'utf8');
  expect(page).toBe(withDiagram(page));
});

test('Pinax finds no fault in its own docs', async () => {
  const path = fileURLToPath(new URL('..', import.meta.url));
  const config = { sources: { pinax: { type: 'markdown', path, include: ['/*.md', '/docs'] } } };
  const catalog = await new Project({ 'pinax.yaml': JSON.stringify(config) }).open();
  expect((await catalog.scan()).total).toBeGreaterThan(3);
  expect((await catalog.validate()).issues).toEqual([]);
});
