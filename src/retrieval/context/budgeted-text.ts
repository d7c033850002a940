import type { Kind } from '../../model/kinds.js';
import { sourceOf } from '../../model/paths.js';
import { groupBy } from '../../support/records.js';
import type { TokenCounter } from '../../support/token-count.js';
import { lines } from '../../support/wording.js';
import type { Card } from './snippet.js';

const HEADINGS = { document: '# Documents', tool: '# Tools' };

/** The cards that have been chosen, each in one of its forms, as a text that never passes its budget. */
export class Sheet {
  private readonly forms = new Map<Card, number>();
  private readonly leading = new Set<string>();
  private readonly costs = new Map<string, number>();

  constructor(
    private readonly countTokens: TokenCounter,
    private readonly sourceHeading: (source: string) => string,
  ) {}

  get cards(): Card[] {
    return [...this.forms.keys()];
  }

  /** Whether any card has more to say. */
  get isShortened(): boolean {
    return [...this.forms].some(([card, form]) => card.isCut || form < card.texts.length - 1);
  }

  /** Adds a card or changes its form, unless the text would then take more than `maxTokens`. */
  put(card: Card, form: number, maxTokens: number): boolean {
    const before = this.forms.get(card);
    if (form >= card.texts.length) return false;
    this.forms.set(card, form);
    if (this.tokens() <= maxTokens) return true;
    if (before === undefined) this.forms.delete(card);
    else this.forms.set(card, before);
    return false;
  }

  /** Also shows the card's keys into tables that are left out, if there is room. */
  addLeads({ path }: Card, maxTokens: number): void {
    this.leading.add(path);
    if (this.tokens() > maxTokens) this.leading.delete(path);
  }

  text(): string {
    return lines(...this.blocks());
  }

  /** No token spans the end of a line and the start of a block, so their counts add up. */
  private tokens(): number {
    return this.blocks().reduce(
      (total, block, at, all) => total + this.cost(at < all.length - 1 ? `${block}\n` : block),
      0,
    );
  }

  private cost(block: string): number {
    const cost = this.costs.get(block) ?? this.countTokens(block);
    this.costs.set(block, cost);
    return cost;
  }

  private blocks(): string[] {
    const paths = new Set(this.cards.map(({ path }) => path));
    const headingOf = ({ kind, path }: { kind: Kind; path: string }): string =>
      kind === 'table' ? this.sourceHeading(sourceOf(path)) : HEADINGS[kind];
    return [...groupBy(this.cards, headingOf)].flatMap(([heading, cards]) => [
      heading,
      ...cards.map((card) => card.texts[this.forms.get(card) ?? 0] ?? ''),
      ...cards.flatMap(({ path, joins = [] }) =>
        joins
          .filter(({ target, isDeclared }) => paths.has(target) || (isDeclared && this.leading.has(path)))
          .map(({ text }) => text),
      ),
    ]);
  }
}
