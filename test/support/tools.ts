import { existsSync, readFileSync, renameSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Project } from './project.js';

const SCRIPTED = fileURLToPath(new URL('./tool-server.mjs', import.meta.url));

export function realServer(name: 'everything' | 'filesystem' | 'memory', ...args: string[]) {
  const main = fileURLToPath(
    new URL(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url),
  );
  return { type: 'mcp', command: process.execPath, args: [main, ...args] };
}

export function tool(name: string, more = {}) {
  return { name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true }, ...more };
}

/** See `tool-server.mjs`. */
export function scriptedServer(script, settings = {}) {
  const home = new Project();
  const rewrite = (next) => {
    home.write({ draft: JSON.stringify(next) });
    renameSync(home.path('draft'), home.path('script'));
  };
  rewrite(script);
  const logged = (word: string) =>
    (existsSync(home.path('script.log')) ? readFileSync(home.path('script.log'), 'utf8').split('\n') : []).filter(
      (line) => line.startsWith(word),
    );
  return {
    source: { type: 'mcp', command: process.execPath, args: [SCRIPTED, home.path('script')], ...settings },
    rewrite,
    logged,
    pids: () => logged('start').map((line) => Number(line.split(' ')[1])),
  };
}

export function projectWith(sources, rest = {}) {
  return new Project({ 'pinax.yaml': JSON.stringify({ sources, ...rest }) });
}

/** One that has ended may wait for a while to be reaped. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
