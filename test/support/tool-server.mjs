// An MCP server over stdio that does what the JSON file in its first argument says, faults included. No real server has these on demand.
import { appendFileSync, readFileSync, watchFile } from 'node:fs';
import { createInterface } from 'node:readline';

const file = process.argv[2];
const script = () => JSON.parse(readFileSync(file, 'utf8'));
const log = (line) => appendFileSync(`${file}.log`, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

log(`start ${process.pid}`);
if (script().noisy) console.log('Listening on stdio\n{"level":"info"}');
if (script().crash) throw new Error(script().crash);
if (script().stubborn) process.on('SIGTERM', () => {});
watchFile(file, { interval: 20, persistent: script().stubborn === true }, () =>
  send({ method: 'notifications/tools/list_changed' }),
);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'scripted', version: '1' },
  }),
  'tools/list': ({ cursor = '0' } = {}) => {
    const { tools, pageSize = tools.length, stuck } = script();
    const end = Number(cursor) + pageSize;
    return { tools: tools.slice(Number(cursor), end), nextCursor: end < tools.length ? String(end) : stuck && cursor };
  },
  'tools/call': ({ name, arguments: input }) => {
    const echo = script().echoes && { content: [{ type: 'text', text: JSON.stringify(input) }] };
    const { exit, hang, result = script().result ?? (echo || { content: [] }) } = input;
    log(`call ${name}`);
    if (exit) process.exit(3);
    return hang ? undefined : result;
  },
  'notifications/cancelled': () => log('cancelled'),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = script().silent ? undefined : methods[method]?.(params);
  if (result) send({ id, result });
}
