#!/usr/bin/env node
import module from 'node:module';

// On Node 22 and later, cache compiled code between runs. This covers only modules that are imported after the call.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
await import('./run.js');
