import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_LOCAL_MODEL } from '../../src/adapters/llm/embedder.js';
import { localEmbedder } from '../../src/adapters/llm/local-embedder.js';
import { modelFiles } from '../../src/adapters/llm/model-files.js';
import { openStore } from '../../src/adapters/store/open.js';
import { EmbeddingModel } from '../../src/retrieval/embeddings/model.js';
import { rowsAt } from '../databases.js';
import { byTurns, median } from '../measure.js';
import { figure, printRatio, printRow } from '../report.js';
import { docsAt, firstScan, type Setting, withStore } from './setting.js';

const FEW_PAGES = 60;
/** They have more than the 20,000 vectors at which the index is built. */
const INDEXED_PAGES = 3600;
/** As many as a search takes. */
const NEAREST = 200;

/** A whole scan of a few pages with the default model. */
export async function embedding(setting: Setting): Promise<void> {
  const [pages, models] = [somePages(setting, FEW_PAGES), await localModel(setting)];
  const [ours = 0, theirs = 0] = await byTurns(
    3,
    [setting.now, setting.before].map((build) => () => firstScan(build('embedded'), docsAt(pages), { models })),
  );
  printRatio(`Embedding ${FEW_PAGES} documents`, 's', ours, ['Before', theirs], 0.3);
}

/** Finds the nearest documents to each query with PostgreSQL's index of vectors, and then without it. */
export async function vectorRecall(setting: Setting): Promise<void> {
  const models = await localModel(setting);
  const open = (signal: AbortSignal): ReturnType<typeof localEmbedder> =>
    localEmbedder(models.embeddings.model, signal);
  const model = new EmbeddingModel({ id: '', revision: '', isLocal: true, open });
  const queries = await model.embed(setting.queries).finally(() => model.close());

  await withStore(setting, async (url) => {
    firstScan(setting.now('indexed'), docsAt(somePages(setting, INDEXED_PAGES)), { models, store: url });
    await rowsAt(url, 'VACUUM ANALYZE');
    const [stored] = await rowsAt<{ model: string; vectors: number; index: string | null }>(
      url,
      `SELECT model, count(*)::int AS vectors, (SELECT indexname FROM pg_indexes WHERE indexname LIKE 'vectors_near%') AS index
       FROM pinax.vectors GROUP BY model`,
    );
    if (!stored?.index) throw new Error(`${stored?.vectors ?? 0} vectors got no index.`);

    const store = await openStore({ url });
    async function nearest(model: string): Promise<{ found: string[][]; ms: number }> {
      const [found, times]: [string[][], number[]] = [[], []];
      for (const vector of queries) {
        const started = performance.now();
        const entries = await store.reader(['docs']).nearestEntries(model, vector, {}, NEAREST);
        times.push(performance.now() - started);
        found.push(entries.map(({ path }) => path));
      }
      return { found, ms: median(times) };
    }
    try {
      const indexed = await nearest(stored.model);
      await rowsAt(url, `DROP INDEX pinax.${stored.index}`);
      const exact = await nearest(stored.model);
      const kept = exact.found.flatMap((paths, at) => paths.filter((path) => indexed.found[at]?.includes(path)));
      printRow(
        `The ${NEAREST} nearest documents among ${figure(stored.vectors)} vectors, p50`,
        `${figure(indexed.ms)} ms`,
        `Without the index: ${figure(exact.ms)} ms`,
        `${figure(indexed.ms / exact.ms)}×, finding ${kept.length} of ${exact.found.flat().length}`,
        '',
      );
    } finally {
      await store.close();
    }
  });
}

/** Returns a folder of documents that are spread evenly over the corpus. */
function somePages({ corpus, folder }: Setting, count: number): string {
  const pages = join(folder, `${count}-pages`);
  const names = readdirSync(corpus, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  const step = Math.ceil(names.length / count);
  for (const name of names.sort().filter((_, at) => at % step === 0)) cpSync(join(corpus, name), join(pages, name));
  return pages;
}

/** The default model is downloaded first, so that no scan waits for that. */
async function localModel({ folder }: Setting): Promise<{ embeddings: { provider: 'local'; model: string } }> {
  const model = join(folder, 'model');
  const { tokenizer } = await modelFiles(DEFAULT_LOCAL_MODEL, new AbortController().signal);
  cpSync(join(tokenizer, '..'), model, { recursive: true });
  return { embeddings: { provider: 'local', model } };
}
