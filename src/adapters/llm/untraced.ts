const SWITCHES = [
  'LANGSMITH_TRACING',
  'LANGSMITH_TRACING_V2',
  'LANGCHAIN_TRACING',
  'LANGCHAIN_TRACING_V2',
  'LANGCHAIN_VERBOSE',
];

const hidden = new Map<string, string>();
let running = 0;

/**
 * With these inherited, LangChain would upload prompts and rows, or print them among the results. It reads them at every
 * step and has no other switch, so they are hidden for as long as any such work runs.
 */
export async function untraced<Result>(work: () => Promise<Result>): Promise<Result> {
  if (process.env.PINAX_LANGSMITH === 'true') return work();
  for (const name of SWITCHES) {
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
