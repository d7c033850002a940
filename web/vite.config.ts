import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  // A proxy may serve the page under any path.
  base: './',
  plugins: [react()],
  resolve: { alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' } },
  build: { outDir: '../dist/web', emptyOutDir: true, assetsInlineLimit: 0, license: { fileName: 'LICENSES.md' } },
});
