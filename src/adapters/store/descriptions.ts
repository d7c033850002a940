/** A text that a model wrote, and the hash of the schema that it was written for. */
export interface Generated {
  text: string;
  model: string;
  hash: string;
  /** Milliseconds since 1970. */
  at: number;
}

export interface DescriptionReader {
  /** The tables that have neither a comment nor a description of what they are now. Of shards, only the head. One that waits for its profile waits here too. */
  undescribed(limit: number, unlessTried?: { model: string; since: number }): Promise<string[]>;
  /** That of exactly the reader's sources. */
  overview(): Promise<Generated | undefined>;
  /** Today's, in UTC. */
  modelCalls(): Promise<number>;
}

export interface DescriptionWriter {
  /** Counts a call toward today's, unless they have reached `most`. */
  takeModelCall(most: number): Promise<boolean>;
  /** Does nothing if the table has changed meanwhile. An empty text records a try in vain. */
  putDescription(path: string, description: Generated): Promise<void>;
  putOverview(sources: readonly string[], overview: Generated): Promise<void>;
}
