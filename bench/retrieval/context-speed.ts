import { median } from '../measure.js';
import { printRatio } from '../report.js';
import { withCatalog } from './catalog.js';
import { tableSet } from './sets.js';

/** Times `get_context` and `search` by turns on the same questions, over all sources. */
export async function contextSpeed(data: string, folder: string): Promise<void> {
  const { sources, questions } = tableSet(data, folder);
  await withCatalog(folder, { sources }, async (catalog) => {
    const times = { search: [] as number[], context: [] as number[] };
    for (const { query } of questions) {
      times.context.push(await timed(() => catalog.getContext({ question: query })));
      times.search.push(await timed(() => catalog.search({ query })));
    }
    const { collections_indexed } = (await catalog.getCatalogStatus()).statistics;
    printRatio(
      `\`get_context\` on ${collections_indexed} tables, median`,
      'ms',
      median(times.context),
      ['`search`', median(times.search)],
      3,
    );
  });
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
