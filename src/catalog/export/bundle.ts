import { posix } from 'node:path';
import { type CatalogReader, entryPages } from '../../adapters/store/reader.js';
import { kindsWith } from '../../model/kinds.js';
import { compareText, folderOf, nameOf, namesOfPath, sourceOf } from '../../model/paths.js';
import type { ConfiguredSource } from '../../sources/source-type.js';
import { groupBy } from '../../support/records.js';
import { shorten } from '../../support/wording.js';
import { conceptPage, descriptionOf } from './concepts.js';
import { placesOf } from './file-names.js';
import { type Inline, link, list, page, section } from './markdown.js';
import { sealed } from './seal.js';

const OKF_VERSION = '0.2';
const EXPORTED_KINDS = kindsWith('hasSchema');

export interface BundleFile {
  path: string;
  content: string;
}

/** The tables and tools of these sources as an Open Knowledge Format bundle, some files at a time. */
export async function* bundleFiles(
  reader: CatalogReader,
  sources: readonly ConfiguredSource[],
): AsyncGenerator<BundleFile[]> {
  const defaultSchemas = new Map(sources.map(({ name, dialect }) => [name, dialect?.defaultSchema]));
  const sorted = sources.toSorted((a, b) => compareText(a.name, b.name));
  const pathsBySource = await Promise.all(sorted.map((source) => exportedPaths(reader, source)));
  const places = placesOf(pathsBySource.flat());
  const items = new Map<string, Inline[]>();

  for await (const entries of entryPages(reader, { filter: { kinds: EXPORTED_KINDS } })) {
    const links = groupBy(await reader.linksFrom(entries.map(({ path }) => path)), ({ source }) => source);
    yield entries.flatMap((entry) => {
      const place = places.get(entry.path);
      // It has come since the export began.
      if (place === undefined) return [];
      const wayTo = (path: string): string | undefined =>
        places.has(path) ? posix.relative(`/${folderOf(place)}`, `/${places.get(path)}.md`) : undefined;
      const description = descriptionOf(entry);
      const mark = entry.description === undefined ? ' (model-written)' : '';
      items.set(entry.path, [
        link(entry.title, `${nameOf(place)}.md`),
        description ? ` - ${shorten(description, 200)}${mark}` : '',
      ]);
      const content = conceptPage(entry, links.get(entry.path) ?? [], wayTo, defaultSchemas.get(sourceOf(entry.path)));
      return { path: `${place}.md`, content: sealed(content) };
    });
  }

  const byFolder = groupBy(places.keys(), (path) => folderOf(path).slice(0, -1));
  yield [...new Set(['', ...byFolder.keys()])].map((folder) => {
    const members = (byFolder.get(folder) ?? []).flatMap((path) => {
      const item = byFolder.has(path)
        ? [link(namesOfPath(path).at(-1) ?? path, `${nameOf(places.get(path) ?? '')}/index.md`)]
        : items.get(path);
      return item ? [item] : [];
    });
    const content = page(
      folder ? undefined : { okf_version: OKF_VERSION },
      section(folder || 'Sources', list(members)),
    );
    return { path: posix.join(places.get(folder) ?? '', 'index.md'), content: sealed(content) };
  });
}

/** The paths that get a page. A source may also hold kinds that a bundle leaves out. */
async function exportedPaths(reader: CatalogReader, { name, kinds }: ConfiguredSource): Promise<string[]> {
  const paths = await reader.paths(`${name}/`);
  if (kinds.every((kind) => EXPORTED_KINDS.includes(kind))) return paths;
  const summaries = await reader.summaries(paths);
  return summaries.filter(({ kind }) => EXPORTED_KINDS.includes(kind)).map(({ path }) => path);
}
