import type { Kind } from '../core/entry.js';
import { sourceOf } from '../core/paths.js';
import { groupBy } from '../core/records.js';
import type { TokenCounter } from '../text/tokens.js';
import { lines } from '../text/wording.js';
import type { Card } from './card.js';

const HEADINGS = { document: '# Documents', tool: '# Tools' };

/** The cards that have been chosen, each in one of its forms, as a text that never passes its budget. */
export class Sheet {
  private readonly forms = new Map<Card, number>();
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
    const blocks = this.blocks().map((block, at, all) => (at < all.length - 1 ? `${block}\n` : block));
    if (blocks.reduce((total, block) => total + this.cost(block), 0) <= maxTokens) return true;
    if (before === undefined) this.forms.delete(card);
    else this.forms.set(card, before);
    return false;
  }

  text(): string {
    return lines(...this.blocks());
  }

  /** No token spans the end of a line and the start of a block, so their counts add up. */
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
      ...cards.flatMap(({ joins = [] }) =>
        joins.filter(({ target }) => paths.has(target)).map(({ text }) => `join ${text}`),
      ),
    ]);
  }
}
