import { expect, test } from 'vitest';
import { Project, scannedDocs } from '../../../test/support/project.js';

const dependsOn = (target) => `typed_links: { version: 1, links: [{ target: ${target}, relation: depends_on }] }`;
const BUNDLE = {
  'index.md': '[[a]] [[b]] [[broken]] [[untyped]]',
  'a.md': `---\ntype: T\nid: 1\n${dependsOn('b.md')}\n---\n[x](none.md)\n[x](b.md#none)`,
  'b.md': `---\ntype: T\nid: 1\n${dependsOn('a.md')}\nstale_after: 2001-01-01\n---`,
  'broken.md': '---\ntype: T\na: b: c\n---\n[[untyped]]',
  'untyped.md': '[[broken]]',
  'sub/alone.md': '---\ntype: T\n---\n[[alone]]',
};
const brief = ({ issues }) =>
  issues.map(({ severity, check, path, line }) => `${severity} ${check} ${path}${line ? `:${line}` : ''}`);

test('each check reports its file and line, errors first', async () => {
  const { catalog } = await scannedDocs(BUNDLE, 'format: okf');
  const result = await catalog.validate();
  expect(brief(result)).toEqual([
    'error parse_failure docs/broken.md:3',
    'error missing_field docs/untyped.md:1',
    'warning circular_reference docs/a.md:4',
    'warning broken_link docs/a.md:6',
    'warning broken_link docs/a.md:7',
    'warning duplicate_id docs/b.md:3',
    'warning stale docs/b.md:5',
    'warning missing_index docs/sub/',
    'warning orphan docs/sub/alone.md',
  ]);
  expect(result).toMatchObject({ passed: false, errors: 2, warnings: 7, summary: { broken_link: 2, orphan: 1 } });
  expect(await catalog.validate({ limit: 1 })).toMatchObject({ errors: 2, issues: [{}], next_cursor: '1' });
});

test('a plain source needs no type and no index, and only strictness fails on warnings', async () => {
  const { catalog } = await scannedDocs(BUNDLE);
  const checks = ['missing_field', 'missing_index', 'orphan'];
  expect(await catalog.validate({ checks })).toMatchObject({
    passed: true,
    summary: { missing_field: 0, missing_index: 0, orphan: 1 },
  });
  expect(await catalog.validate({ checks, strict: true })).toMatchObject({ passed: false });
});

test('severities and required fields can be set', async () => {
  const settings =
    'validate: { severity: { orphan: off, broken_link: error, missing_field: warning }, required_fields: [owner.team] }';
  const { catalog } = await scannedDocs(
    { 'a.md': '[x](none.md)', 'b.md': '---\nowner: { team: x }\n---' },
    '',
    settings,
  );
  expect(brief(await catalog.validate())).toEqual([
    'error broken_link docs/a.md:1',
    'warning missing_field docs/a.md:1',
  ]);
});

test('a catalog that was never scanned does not pass', async () => {
  const catalog = await new Project({
    'docs/a.md': '',
    'pinax.yaml': 'sources: { docs: { type: markdown, path: docs } }',
  }).open();
  await expect(catalog.validate()).rejects.toThrow('has not been scanned');
});
