import type { Element, Root as HtmlRoot } from 'hast';
import type { Root } from 'mdast';
import { findAndReplace } from 'mdast-util-find-and-replace';
import { normalizeUri } from 'micromark-util-sanitize-uri';
import { visit } from 'unist-util-visit';
import type { ResultOf } from '../data/api.js';
import { entryHref } from '../data/route.js';

export type Page = Pick<ResultOf<'get_document'>, 'path' | 'title' | 'headings' | 'targets'>;
type Target = NonNullable<Page['targets']>[number];

const WIKI_LINK = /!?\[\[([^[\]|\n]+)(?:\|([^[\]\n]*))?\]\]/g;
const CUSTOM_ANCHOR = / ?\{:? ?#[^\s{}]+ ?\}$/;
const ALERT = /^\[!(note|tip|important|warning|caution)\]/i;
const EXTERNAL_URL = /^(?:https?:|mailto:)/i;

export function wikiLinks(): (tree: Root) => void {
  return (tree) =>
    findAndReplace(
      tree,
      [
        WIKI_LINK,
        (_, url: string, alias?: string) => ({ type: 'link', url, children: [{ type: 'text', value: alias || url }] }),
      ],
      { ignore: ['link', 'linkReference'] },
    );
}

/** Turns a marker such as `[!NOTE]` at the start of a block quote into a bold label. */
export function alerts(): (tree: Root) => void {
  return (tree) =>
    visit(tree, 'blockquote', ({ children: [first] }) => {
      const text = first?.type === 'paragraph' ? first.children[0] : undefined;
      if (first?.type !== 'paragraph' || text?.type !== 'text') return;
      const [marker, kind] = ALERT.exec(text.value) ?? [];
      if (!marker || !kind) return;
      text.value = text.value.slice(marker.length);
      const value = `${kind.charAt(0).toUpperCase()}${kind.slice(1).toLowerCase()}:`;
      first.children.unshift({ type: 'strong', children: [{ type: 'text', value }] });
    });
}

/** Points each link at the target that the catalog resolved, and gives headings the catalog's anchors. */
export function placeInCatalog(page?: Page): (tree: HtmlRoot) => void {
  const targets = new Map(page?.targets?.map((target) => [normalizeUri(target.written), target]));
  const anchors = new Map(page?.headings?.map(({ offset, anchor }) => [offset, anchor]));
  return (tree) => {
    visit(tree, 'element', (element) => {
      const { tagName, properties, position, children } = element;
      if (tagName === 'a' && typeof properties.href === 'string')
        rewriteLink(element, properties.href, targets.get(normalizeUri(properties.href)), page);
      if (!/^h\d$/.test(tagName)) return;
      properties.id ??= anchors.get(position?.start.offset ?? -1);
      const last = children.at(-1);
      if (last?.type === 'text') last.value = last.value.replace(CUSTOM_ANCHOR, '');
    });
    // Drop a first heading that repeats the title shown above the text.
    const [first] = page?.headings ?? [];
    if (first?.level === 1 && first.title === page?.title)
      tree.children = tree.children.filter(
        (node) => node.type !== 'element' || node.position?.start.offset !== first.offset,
      );
  };
}

function rewriteLink({ properties }: Element, href: string, found?: Target, page?: Page): void {
  if (EXTERNAL_URL.test(href)) return;
  if (found?.state === 'entry' || found?.state === 'missing_anchor')
    properties.href = entryHref(found.target, found.anchor);
  else if (page && href.startsWith('#')) properties.href = entryHref(page.path, href.slice(1));
  else {
    properties.href = undefined;
    properties.title = `${found?.target ?? href} ${found?.state === 'missing' ? 'is missing' : 'is not in the catalog'}`;
  }
}
