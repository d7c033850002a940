/** A text that a model wrote, and the hash of the schema that it was written for. */
export interface GeneratedText {
  text: string;
  model: string;
  hash: string;
  /** Milliseconds since 1970. */
  at: number;
}

export interface DescriptionReader {
  /**
   * The paths of tables that have neither a comment nor a generated description of their current schema. Of a family of
   * shards, only the newest counts. A table whose profile is still queued is left for later. `unlessTried` also leaves
   * out the tables that this model has failed to describe since that time.
   */
  undescribed(limit: number, unlessTried?: { model: string; since: number }): Promise<string[]>;
  /** The overview that was written for exactly the reader's sources. */
  overview(): Promise<GeneratedText | undefined>;
  /** The number of model calls made today, in UTC. */
  modelCalls(): Promise<number>;
}

export interface DescriptionWriter {
  /** Counts one model call toward today's limit. Returns false if `most` calls have been made already. */
  takeModelCall(most: number): Promise<boolean>;
  /** Does nothing if the table has changed meanwhile. An empty text records a failed attempt. */
  putDescription(path: string, description: GeneratedText): Promise<void>;
  putOverview(sources: readonly string[], overview: GeneratedText): Promise<void>;
}
