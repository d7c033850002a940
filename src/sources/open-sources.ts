import { PinaxError } from '../model/errors.js';
import type { ConfiguredSource } from './source-type.js';

/** The configured sources of one process. Each is opened when it is first needed. */
export class OpenSources<Opened extends { close?(): Promise<void> }> {
  private readonly opened = new Map<string, Promise<Opened>>();

  constructor(
    public configured: readonly ConfiguredSource[],
    private readonly open: (source: ConfiguredSource) => Promise<Opened>,
  ) {}

  get names(): string[] {
    return this.configured.map((source) => source.name);
  }

  async get(name: string): Promise<Opened> {
    const configured = this.configured.find((source) => source.name === name);
    if (!configured) throw new PinaxError('not_found', `The source "${name}" is no longer configured.`);
    const source = this.opened.get(configured.revision) ?? this.open(configured);
    this.opened.set(configured.revision, source);
    return source;
  }

  /** Takes a new configuration, and closes the sources that it dropped or changed. */
  async replace(configured: readonly ConfiguredSource[]): Promise<void> {
    this.configured = configured;
    const revisions = new Set(configured.map((source) => source.revision));
    const outdated = [...this.opened].filter(([revision]) => !revisions.has(revision));
    for (const [revision] of outdated) this.opened.delete(revision);
    await Promise.allSettled(outdated.map(async ([, source]) => (await source).close?.()));
  }
}
