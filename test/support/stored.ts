import type { App } from '../../src/app/app.js';
import { Breadcrumbs } from '../../src/catalog/breadcrumbs/breadcrumbs.js';
import { LOCAL_USER } from '../../src/model/caller.js';
import { auditLog } from '../../src/operations/audit-log.js';

/** All that a user can read of a catalog without a scan, as JSON. */
export async function contentsOf(app: App) {
  const run = (name, input = {}) => app.run(name, input, LOCAL_USER);
  const crumbs = new Breadcrumbs(app.store, LOCAL_USER, {});
  const range = { offset: 0, limit: 100 };
  const listed = JSON.parse((await crumbs.list({ tag: 'kept' }, range, false)).json);
  const { entries, links } = await run('export', { profiles: true });
  const contents = {
    // Whether a page is stale depends on the day.
    entries: entries.map(({ stale: _, ...entry }) => entry),
    links,
    found: (await run('search', { query: '"refund policy"', kinds: ['document'] })).results
      .map(({ path }) => path)
      .sort(),
    drift: (await run('validate', { checks: ['drift'] })).issues.map(({ path, line }) => ({ path, line })),
    changes: (await run('get_changes', { limit: 1000 })).changes,
    audit: (await app.perform(auditLog, {}, LOCAL_USER)).records,
    breadcrumbs: await Promise.all(
      listed.map(async ({ id }) => ({
        ...JSON.parse(await crumbs.full(id)),
        history: JSON.parse((await crumbs.history(id, range)).json),
      })),
    ),
  };
  return JSON.parse(JSON.stringify(contents));
}
