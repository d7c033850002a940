// Runs a file of tests with a PostgreSQL database in the place of each catalog's file.
import { vi } from 'vitest';
import './stores.js';

vi.mock('../../src/store/open.js', async (original) => {
  const { openStore } = await original();
  const { emptyStore } = await import('./stores.js');
  const { memoize } = await import('../../src/core/records.js');
  const { splitPassword } = await import('../../src/core/urls.js');
  const urlFor = memoize(() => emptyStore());
  return {
    openStore: async (location) => openStore(location.file ? splitPassword(await urlFor(location.file)) : location),
  };
});
