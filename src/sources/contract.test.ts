import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Project } from '../../test/support/project.js';
import { sourceContext } from '../config/globs.js';
import { SOURCE_TYPES } from './registry.js';

/** How to set up a source of each type that holds `alpha` and `beta`, where `beta` refers to `alpha`. */
const FIXTURES = {
  markdown: {
    paths: ['it/alpha.md', 'it/beta.md'],
    create: (project) => project.write({ 'target/alpha.md': '# Alpha', 'target/beta.md': '[a](alpha.md)' }),
    changeBeta: (project) => project.write({ 'target/beta.md': '[a](alpha.md) and more' }),
    dropBeta: (project) => project.remove('target/beta.md'),
  },
  sqlite: {
    paths: ['it/main/alpha', 'it/main/beta'],
    create: (project) =>
      project.sql('target', 'CREATE TABLE alpha (id PRIMARY KEY); CREATE TABLE beta (a REFERENCES alpha)'),
    changeBeta: (project) => project.sql('target', 'ALTER TABLE beta ADD more'),
    dropBeta: (project) => project.sql('target', 'DROP TABLE beta'),
  },
};

describe.each(SOURCE_TYPES)('the $name source', (type) => {
  const fixture = FIXTURES[type.name];
  const [alpha, beta] = fixture.paths;

  async function setUp({ include = [], exclude = [] } = {}) {
    const project = new Project();
    fixture.create(project);
    const source = await type.open(await type.recognize(project.path('target')), sourceContext('it', include, exclude));
    const survey = async () => (await source.survey(new Map())).sightings;
    const read = async (sightings) => (await source.read(sightings, new Map())).map((result) => result.entry);
    return { project, survey, read };
  }
  const pathsOf = (items) => items.map((item) => item.path).sort();

  test('lists every path, and reads just what it is asked for', async () => {
    const { survey, read } = await setUp();
    const sightings = await survey();
    expect(pathsOf(sightings)).toEqual([alpha, beta]);
    expect(pathsOf(await read(sightings.filter(({ path }) => path === beta)))).toEqual([beta]);
  });

  test('gives equal stamps and entries while nothing changes', async () => {
    const { survey, read } = await setUp();
    expect(await survey()).toEqual(await survey());
    expect(await read(await survey())).toEqual(await read(await survey()));
  });

  test('changes the stamp and hash of only what changed', async () => {
    const { project, survey, read } = await setUp();
    const before = await survey();
    const entries = await read(before);
    fixture.changeBeta(project);
    const after = await survey();
    expect(pathsOf(after.filter(({ stamp }, at) => stamp !== before[at].stamp))).toEqual([beta]);
    expect(pathsOf((await read(after)).filter(({ hash }, at) => hash !== entries[at].hash))).toEqual([beta]);
  });

  test('refers to an entry by one of its names', async () => {
    const { survey, read } = await setUp();
    const [target, holder] = await read(await survey());
    const [{ readings }] = JSON.parse(holder.json.references);
    expect(JSON.parse(target.json.names).map(({ key }) => key)).toContain(readings[0].key);
  });

  test('leaves out what vanished between survey and read', async () => {
    const { project, survey, read } = await setUp();
    const sightings = await survey();
    fixture.dropBeta(project);
    expect(pathsOf(await read(sightings))).toEqual([alpha]);
    expect(pathsOf(await survey())).toEqual([alpha]);
  });

  test('follows include and exclude', async () => {
    expect(pathsOf(await (await setUp({ include: ['al*'] })).survey())).toEqual([alpha]);
    expect(pathsOf(await (await setUp({ exclude: [alpha] })).survey())).toEqual([beta]);
  });

  test('fails with the cause when it is away, instead of listing nothing', async () => {
    const { project, survey } = await setUp();
    renameSync(project.path('target'), project.path('elsewhere'));
    await expect(survey()).rejects.toMatchObject({
      code: 'source_unavailable',
      message: expect.stringContaining('target: it does not exist'),
    });
  });
});
