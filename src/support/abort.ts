/** Rejects as soon as the signal is aborted. The work itself goes on, so use this for work that can't be cancelled. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason));
    work.finally(stopListening).then(resolve, reject);
  });
}

/**
 * Calls the listener when the signal is aborted, or at once if it already is. Returns a function that stops listening.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true });
  return () => signal.removeEventListener('abort', listener);
}
