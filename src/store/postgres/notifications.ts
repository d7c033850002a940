import pg from 'pg';
import { EVENT_CHANNEL } from './sql.js';

const RECONNECT_MS = 1000;

/** Calls the listener for each notification, and each time it begins to listen, since it may have missed some. */
export function listenForEvents(options: pg.ClientConfig, listener: () => void): () => void {
  let client: pg.Client;
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const connect = (): void => {
    const current = new pg.Client(options);
    const drop = (): void => void current.connection.stream.destroy();
    client = current.on('notification', listener).on('error', drop);
    current.once('end', () => {
      if (!isStopped) timer = setTimeout(connect, RECONNECT_MS);
    });
    current
      .connect()
      .then(() => current.query(`LISTEN ${EVENT_CHANNEL}`))
      .then(listener, drop);
  };
  connect();
  return () => {
    isStopped = true;
    clearTimeout(timer);
    void client.end();
  };
}
