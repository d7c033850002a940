import type { Drift, LastResolved, MentionLink } from '../../model/mentions.js';
import type { Annotation, Resolution } from '../../model/resolution.js';
import { folded } from './catalog-view.js';

/**
 * Collects the links and the drift of one entry. It also remembers what each mention resolved to, so that a later run
 * can tell a dropped column from one that never existed. What a run does not remember again is forgotten.
 */
export class Findings {
  tablePage?: Resolution['tablePage'];
  readonly queries: Resolution['queries'] = [];
  private readonly annotations = new Map<string, Annotation>();
  private readonly links = new Map<string, MentionLink>();
  private readonly drift = new Map<string, Drift>();
  private readonly memory = new Map<string, string>();
  private readonly before: Map<string, string>;

  constructor(before: LastResolved) {
    this.before = new Map(Object.entries(before));
  }

  recall(...key: string[]): string | undefined {
    return this.before.get(keyOf(key));
  }

  remember(value: string, ...key: string[]): void {
    this.memory.set(keyOf(key), value);
  }

  link(link: MentionLink): void {
    this.links.set(JSON.stringify([link.relation, link.target, link.column, link.line]), link);
  }

  /** What the entry adds to this table, to be filled in. */
  annotationOf(target: string): Annotation {
    const annotation = this.annotations.get(target) ?? { target, statements: [] };
    this.annotations.set(target, annotation);
    return annotation;
  }

  /** What has been linked so far. */
  targets(): string[] {
    return Array.from(this.links.values(), ({ target }) => target);
  }

  report(drift: Drift): void {
    this.drift.set(JSON.stringify([drift.target, drift.column?.toLowerCase(), drift.line, drift.problem]), drift);
  }

  /** A missing target keeps its link, so that the change which removed it can list what it affects. */
  reportGone({ relation, ...drift }: MentionLink, among: string[] = []): void {
    this.link({ relation, ...drift });
    this.report({ ...drift, among: among.length > 1 ? among : undefined });
  }

  resolution(): Resolution {
    return {
      links: [...this.links.values()],
      drift: [...this.drift.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
      tablePage: this.tablePage,
      annotations: [...this.annotations.values()],
      queries: this.queries,
      memory: Object.fromEntries(this.memory),
    };
  }
}

function keyOf(parts: string[]): string {
  return JSON.stringify(parts.map(folded));
}
