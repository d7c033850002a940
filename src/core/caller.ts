/** Who runs an operation. Everything that it reads from the store is limited to the caller's sources. */
export interface Caller {
  name: string;
  role: 'read' | 'query' | 'admin';
  /** Every configured source when absent. */
  sources?: readonly string[];
}

/** The person at the keyboard, and the agents that they start. */
export const LOCAL_USER: Caller = { name: 'local', role: 'admin' };

/** The writer of tool catalogs and responses. */
export const PINAX_ITSELF = 'pinax';
