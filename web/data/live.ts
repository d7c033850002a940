import { useEffect, useState, useSyncExternalStore } from 'react';
import type { PinaxError } from '../../src/model/errors.js';
import { queryClient, server } from './api.js';

const REST_MS = 300;
/** A long scan sends events all the time. Reading anew then takes at most this share of the server's time. */
const BUSY_SHARE = 0.2;

/** Reads what is on the screen anew whenever the catalog changes. Returns why the stream is broken, while it is. */
export function useLiveUpdates(): PinaxError | undefined {
  const [fault, setFault] = useState<PinaxError>();
  // A browser opens six connections to a server, so a stream in each of six tabs would stall them all.
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  useEffect(() => {
    if (isHidden) return;
    const stop = new AbortController();
    const refresh = refresher();
    let isFollowing = false;
    const onError = (error: PinaxError): void => {
      isFollowing = false;
      setFault(error);
    };
    void server.follow(
      ({ type, schema_name }) => {
        // What came before the first ping has no event.
        if (
          !isFollowing ||
          type.startsWith('entry.') ||
          type === 'job.updated' ||
          type === 'events.lost' ||
          schema_name === 'tool.catalog.v1'
        )
          refresh();
        isFollowing = true;
        setFault(undefined);
      },
      { onError },
      stop.signal,
    );
    return () => stop.abort();
  }, [isHidden]);
  return fault;
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

function refresher(): () => void {
  let [isDue, isRunning] = [false, false];
  const run = async (): Promise<void> => {
    isRunning = true;
    for (let restMs = REST_MS; isDue; ) {
      await new Promise((resolve) => setTimeout(resolve, restMs));
      const started = performance.now();
      // An answer that is on its way may be older than the event.
      isDue = queryClient.isFetching() > 0;
      await queryClient.invalidateQueries(undefined, { cancelRefetch: false });
      restMs = Math.max(REST_MS, (performance.now() - started) / BUSY_SHARE);
    }
    isRunning = false;
  };
  return () => {
    isDue = true;
    if (!isRunning) void run();
  };
}
