import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{src,test,web}/**/*.test.ts'],
    globalSetup: 'test/support/report-skipped.ts',
    // Trust is recorded in the user's folder.
    env: { XDG_CONFIG_HOME: resolve('.cache/test-config') },
    unstubEnvs: true,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
