/** These make LangGraph upload the graph's state, with its prompts and rows, to LangSmith. */
const TRACING = ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2'];
/** This makes LangGraph print to standard output, which carries results and the MCP protocol. */
const VERBOSE = 'LANGCHAIN_VERBOSE';

const hidden = new Map<string, string>();
let running = 0;

/**
 * Runs a graph with those variables hidden. LangGraph reads them at every step and has no other switch, so they stay hidden
 * until the last running graph has ended. `PINAX_LANGSMITH=true` allows tracing.
 */
export async function untraced<Result>(work: () => Promise<Result>): Promise<Result> {
  const names = process.env.PINAX_LANGSMITH === 'true' ? [VERBOSE] : [VERBOSE, ...TRACING];
  for (const name of names) {
    const value = process.env[name];
    if (value !== undefined) hidden.set(name, value);
    delete process.env[name];
  }
  running++;
  try {
    return await work();
  } finally {
    if (--running === 0) {
      Object.assign(process.env, Object.fromEntries(hidden));
      hidden.clear();
    }
  }
}
