/** On a machine with much memory, V8 lets a large scan's garbage grow to several times what is in use. */
export async function keepHeapSmall(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--heap-growing-percent=50');
  setFlagsFromString('--semi-space-growth-factor=1');
}

/**
 * Node 24 would use 550 MB to optimize PostgreSQL's WebAssembly parser, for no gain. The flags affect the whole
 * process, so neither the library nor a server with a local model sets them.
 */
export async function leaveWebAssemblyUnoptimized(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
}
