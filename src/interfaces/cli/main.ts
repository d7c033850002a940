#!/usr/bin/env node
import module from 'node:module';

// Node 22 and later can keep compiled code between runs, for what is imported from here on.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
await import('./run.js');
