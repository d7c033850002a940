/** Resolves when the user or the system asks the process to end. A second signal ends it at once. */
export function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
  });
}

/** Aborts when the process is asked to end. */
export function interruptSignal(): AbortSignal {
  const cancel = new AbortController();
  void interrupted().then(() => cancel.abort());
  return cancel.signal;
}
