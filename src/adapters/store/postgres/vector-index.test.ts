import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { commitEntries } from '../../../../test/support/project.js';
import { emptyStore, STORE_SERVER, sqlAt } from '../../../../test/support/stores.js';
import { parseDocument } from '../../../sources/markdown/document.js';
import { splitPassword } from '../../../support/urls.js';
import { openStore } from '../open.js';

test.skipIf(!STORE_SERVER)(
  'many vectors get an index, which finds the nearest and leaves a narrow filter exact',
  async () => {
    const url = await emptyStore();
    const store = await openStore(splitPassword(url));
    onTestFinished(() => store.close());
    const pages = Array.from({ length: 402 }, (_, at) => parseDocument(`docs/p${at}.md`, 'plain', `Page ${at}`));
    await commitEntries(store, new Map(pages.map((page) => [page.path, page])));
    const vectors = fc.sample(fc.int8Array({ minLength: 4, maxLength: 4 }), {
      seed: 3,
      numRuns: 20_100,
      unbiased: true,
    });
    const put = (from, to) =>
      store.writer.putVectors(
        'model',
        new Map(vectors.slice(50 * from, 50 * to).map((vector, at) => [`k${50 * from + at}`, vector])),
        pages.slice(from, to).map(({ path, hash }, at) => {
          return {
            path,
            hash,
            chunks: Array.from({ length: 50 }, (_, chunk) => ({ key: `k${50 * (from + at) + chunk}`, passage: 0 })),
          };
        }),
      );
    const indexes = () =>
      sqlAt(url, "SELECT idx_scan::int FROM pg_stat_user_indexes WHERE indexrelname LIKE 'vectors_near%'");
    const nearest = (filter = {}, limit = 20) =>
      store.reader(['docs']).nearestEntries('model', Int8Array.of(9, -40, 77, 3), filter, limit);

    await put(0, 400);
    const [exact, narrow] = [await nearest(), await nearest({ pathPrefix: 'docs/p39' })];
    const many = await nearest({}, 390);
    expect(await indexes()).toEqual([]);
    await put(400, 402);
    await commitEntries(store, new Map(pages.slice(400).map(({ path }) => [path, undefined])));
    await sqlAt(url, 'ANALYZE');
    expect([await nearest(), await nearest({ pathPrefix: 'docs/p39' })]).toEqual([exact, narrow]);
    expect(narrow).toHaveLength(11);
    // The nearest thousand vectors belong to fewer pages, so this takes a second search.
    expect(await nearest({}, 390)).toEqual(many);
    await store.close();
    await expect.poll(indexes).toEqual([{ idx_scan: 5 }]);
  },
);
