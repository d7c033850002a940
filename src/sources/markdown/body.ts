import Slugger from 'github-slugger';
import { Parser as HtmlParser } from 'htmlparser2';

import { type MdastNode, markdownToMdast } from 'satteri';
import type { Heading, Passage } from '../../model/entry.js';
import { oneLine } from '../../support/wording.js';

const MAX_NESTING = 500;
/**
 * Parsing time is quadratic in the number of quotes and lists that open on one line, so such a line is refused up
 * front.
 */
const OVERNESTED_LINE = new RegExp(String.raw`^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){${MAX_NESTING}}`, 'm');
const QUICK_TO_PARSE_CHARS = 10_000;
const TOO_DEEP = `The text is nested deeper than the limit of ${MAX_NESTING} levels.`;

const CUSTOM_ANCHOR = / ?\{:? ?#([^\s{}]+) ?\}$/;
const INLINE_TAG = /(?<=^|\s)#(?!\d+(?![\p{L}\p{N}_/-]))([\p{L}\p{N}_/-]+)/gu;
const BLOCK_ID = /(?:^|\s)(\^[A-Za-z0-9-]+)$/;
const INLINE = new Set(['emphasis', 'strong', 'delete', 'link', 'linkReference']);

export interface WrittenLink {
  target: string;
  line: number;
  wiki: boolean;
  embed: boolean;
}

export interface Code {
  node: Extract<MdastNode, { type: 'code' | 'inlineCode' }>;
  /** The line on which the code starts, after any fence. */
  line: number;
  /** The word "table" stands next to it. */
  isCalledTable?: boolean;
}

export interface Body {
  blocks: MdastNode[];
  code: Code[];
  headings: Heading[];
  passages: Passage[];
  links: WrittenLink[];
  /** Link targets other than headings: HTML ids and `^block` ids. */
  ids: string[];
  /** The `#tags` in the text of a note in a vault. */
  tags: string[];
  /** The first level-1 heading that is not inside a quote or list. */
  title?: string;
}

/** Parses Markdown that starts after `linesBefore` lines of its file. Throws a `RangeError` past the nesting limit. */
export function parseBody(markdown: string, linesBefore: number, inVault: boolean): Body {
  if (markdown.length > QUICK_TO_PARSE_CHARS && OVERNESTED_LINE.test(markdown)) throw new RangeError(TOO_DEEP);
  const reader = new BodyReader(markdown, linesBefore, inVault);
  // Outside a vault, a lone `$` is more often a price than a formula.
  const features = { wikilinks: true, frontmatter: false, math: { singleDollarTextMath: inVault } };
  reader.visit(markdownToMdast(markdown, { features }), 0);
  return reader.finish();
}

/** Walks the syntax tree once, and collects everything in `Body`. */
class BodyReader {
  private readonly body: Body = { blocks: [], code: [], headings: [], passages: [], links: [], ids: [], tags: [] };
  private readonly slugger = new Slugger();
  private readonly definitions = new Map<string, string>();
  /** Reference-style links, whose `target` is a label until all definitions are known. */
  private readonly labelled: WrittenLink[] = [];
  private heading?: Heading;
  private inHeading = false;
  private inComment = false;
  private text = '';

  constructor(
    private readonly markdown: string,
    private readonly linesBefore: number,
    private readonly inVault: boolean,
  ) {}

  finish(): Body {
    this.endPassage();
    for (const link of this.labelled) link.target = this.definitions.get(link.target) ?? link.target;
    return this.body;
  }

  visit(node: MdastNode, depth: number): void {
    if (depth > MAX_NESTING) throw new RangeError(TOO_DEEP);
    this.enter(node);
    if ('children' in node) {
      for (const child of node.children) this.visit(child, depth + 1);
      if (!INLINE.has(node.type)) this.text += ' ';
    }
    if (node.type === 'heading') this.endHeading(node, depth);
  }

  private isBesideTable({ position }: MdastNode): boolean {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0];
    const before = this.markdown.slice(Math.max(0, start - 12), start);
    return /\btable:?\s[*_]*$/i.test(before) || /^[*_]*\stable\b/i.test(this.markdown.slice(end, end + 12));
  }

  private enter(node: MdastNode): void {
    switch (node.type) {
      case 'root':
        this.body.blocks = node.children;
        break;
      case 'heading':
        this.endPassage();
        this.inHeading = true;
        break;
      case 'text': {
        const blockId = node.value.includes('^') ? BLOCK_ID.exec(node.value)?.[1] : undefined;
        if (blockId) this.body.ids.push(blockId);
        if (this.inVault) this.vaultText(node.value);
        this.text += node.value;
        break;
      }
      case 'inlineCode':
        if (!this.inComment)
          this.body.code.push({ node, line: this.lineOf(node), isCalledTable: this.isBesideTable(node) });
        this.text += node.value;
        break;
      case 'inlineMath':
        this.text += node.value;
        break;
      case 'code': {
        const start = node.position?.start.offset ?? 0;
        const isFenced = /^ {0,3}(?:```|~~~)/.test(this.markdown.slice(start, start + 6));
        if (!this.inComment) this.body.code.push({ node, line: this.lineOf(node) + Number(isFenced) });
        this.text += `${node.value} `;
        break;
      }
      case 'math':
        this.text += `${node.value} `;
        break;
      case 'break':
        this.text += ' ';
        break;
      case 'html':
        this.html(node.value, this.lineOf(node));
        break;
      case 'link':
      case 'image':
        this.link(node, node.url);
        break;
      case 'linkReference':
      case 'imageReference':
        this.labelled.push(this.link(node, node.identifier));
        break;
      case 'definition':
        if (!this.definitions.has(node.identifier)) this.definitions.set(node.identifier, node.url);
        break;
    }
  }

  /** Text between `%%` is a comment, whose links and tags don't count. */
  private vaultText(text: string): void {
    text.split('%%').forEach((segment, at) => {
      if (at > 0) this.inComment = !this.inComment;
      if (!this.inComment) for (const [, tag = ''] of segment.matchAll(INLINE_TAG)) this.body.tags.push(tag);
    });
  }

  private link(node: MdastNode, target: string): WrittenLink {
    const embed = 'alt' in node;
    const start = (node.position?.start.offset ?? 0) + (embed ? 1 : 0);
    const wiki = this.markdown.startsWith('[[', start) && this.markdown.endsWith(']]', node.position?.end.offset);
    // In a table, `[[note\|alias]]` leaves its backslash on the target.
    const link = { target: wiki ? target.replace(/\\$/, '') : target, line: this.lineOf(node), wiki, embed };
    if (!this.inComment) this.body.links.push(link);
    if (embed && !wiki && !this.inHeading && node.alt) this.text += ` ${node.alt} `;
    return link;
  }

  private html(html: string, firstLine: number): void {
    let hidden = false;
    let headingStart = 0;
    let line = firstLine;
    let scannedTo = 0;
    const parser = new HtmlParser({
      onopentag: (tag, { id, name, href, src }) => {
        for (; scannedTo < parser.startIndex; scannedTo++) if (html[scannedTo] === '\n') line++;
        hidden = tag === 'script' || tag === 'style';
        if (/^h\d$/.test(tag)) headingStart = this.text.length;
        for (const anchor of [id, tag === 'a' && name]) if (anchor) this.body.ids.push(anchor);
        const target = tag === 'a' ? href : tag === 'img' && src;
        if (target) this.body.links.push({ target, line, wiki: false, embed: tag === 'img' });
        if (/^(?:br|p|div|li|t[dh]|d[dt]|h\d|summary)$/.test(tag)) this.text += ' ';
      },
      onclosetag: (tag) => {
        hidden = false;
        if (/^h\d$/.test(tag)) this.body.ids.push(oneLine(this.text.slice(headingStart)));
      },
      ontext: (text) => {
        if (!hidden) this.text += text;
      },
    });
    parser.end(html);
    // Anything more than a single tag is a block, so keep its last word apart from the next.
    if (html.lastIndexOf('<') > 0 || !html.endsWith('>')) this.text += ' ';
  }

  private endHeading(node: Extract<MdastNode, { type: 'heading' }>, depth: number): void {
    const written = oneLine(this.text);
    const title = written.replace(CUSTOM_ANCHOR, '');
    const custom = CUSTOM_ANCHOR.exec(written)?.[1];
    if (custom) this.body.ids.push(custom, title);
    const anchor = custom ?? this.slugger.slug(title.normalize('NFC'));
    this.body.headings.push({
      level: node.depth,
      title,
      anchor,
      line: this.lineOf(node),
      offset: node.position?.start.offset ?? 0,
    });
    if (node.depth === 1 && depth === 1 && title) this.body.title ??= title;
    this.heading = this.body.headings.at(-1);
    this.inHeading = false;
    this.text = '';
  }

  private endPassage(): void {
    const text = this.text.trim();
    if (text || this.heading)
      this.body.passages.push({ heading: this.heading?.title, anchor: this.heading?.anchor, text });
    this.text = '';
  }

  private lineOf(node: MdastNode): number {
    return this.linesBefore + (node.position?.start.line ?? 1);
  }
}
