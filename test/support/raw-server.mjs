// An MCP server that handles arguments and results as text, so that it rounds no number. Run as a program, it speaks stdio.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const PROPERTIES = `"id":{"type":"integer","maximum":18446744073709551615},"ids":{"type":"array","uniqueItems":true},
  "ratio":{"type":"number"},"shard":{"type":"integer","enum":[1,9007199254740995]},"reply":{"type":"string"}`;
const tool = (name, properties) =>
  `{"name":"${name}","description":"Look up a contact by id","annotations":{"readOnlyHint":true},
    "inputSchema":{"type":"object","properties":{${properties}}}}`.replaceAll('\n', '');
const TOOLS = [tool('echo', PROPERTIES), tool('routed', '"region":{"type":"string","x-mcp-header":"Region"}')];

const results = {
  initialize: ({ protocolVersion }) =>
    JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'raw', version: '1' } }),
  'tools/list': () => `{"tools":[${TOOLS}]}`,
  // The argument `reply` is the result. Without it, the result's text is the whole request as it arrived.
  'tools/call': (params, request) =>
    params.arguments.reply ?? JSON.stringify({ content: [{ type: 'text', text: request }] }),
};

export function answer(request) {
  const { id, method, params } = JSON.parse(request);
  if (id === undefined) return undefined;
  const outcome = results[method]
    ? `"result":${results[method](params, request)}`
    : '"error":{"code":-32601,"message":"Method not found"}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for await (const line of createInterface({ input: process.stdin })) {
    const response = answer(line);
    if (response) console.log(response);
  }
}
