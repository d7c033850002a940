import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeRaw from 'rehype-raw';
import rehypeSanitize, { defaultSchema } from 'rehype-sanitize';
import remarkGfm from 'remark-gfm';
import { anchorKey } from '../../src/model/references.js';
import { useAnchor } from '../data/visits.js';
import { alerts, type Page, placeInCatalog, wikiLinks } from './plugins.js';

const ID_PREFIX = 'user-content-';
/** Without what would load or play something, or show its source as text. */
const SCHEMA = {
  ...defaultSchema,
  clobberPrefix: ID_PREFIX,
  strip: ['script', 'style'],
  tagNames: defaultSchema.tagNames?.filter((tag) => !['picture', 'source'].includes(tag)),
};

const COMPONENTS: Components = {
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  a: ({ node: _, href, ...rest }) => {
    if (!href) return <span {...rest} className={rest.title && 'dead'} />;
    return <a {...rest} href={href} {...(!href.startsWith('#') && { target: '_blank', rel: 'noreferrer' })} />;
  },
  // The page has its own title.
  h1: 'h2',
  h2: 'h3',
  h3: 'h4',
  h4: 'h5',
  h5: 'h6',
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
  table: ({ node: _, ...rest }) => <table {...rest} tabIndex={0} />,
};

export interface MarkdownProps {
  text: string;
  /** The document that it is the body of. */
  page?: Page;
  anchor?: string;
}

/** A long page takes seconds to parse, and React starts a first render anew whenever something else updates. */
const rendered = new WeakMap<Page, ReactNode>();

export default function Markdown({ text, page, anchor }: MarkdownProps): ReactNode {
  useAnchor(anchor, elementAt);
  const content = (page && rendered.get(page)) ?? render(text, page);
  if (page) rendered.set(page, content);
  return <div className="prose">{content}</div>;
}

function render(text: string, page?: Page): ReactNode {
  return ReactMarkdown({
    children: text,
    remarkPlugins: [remarkGfm, wikiLinks, alerts],
    remarkRehypeOptions: { clobberPrefix: '' },
    rehypePlugins: [rehypeRaw, [placeInCatalog, page], [rehypeSanitize, SCHEMA]],
    components: COMPONENTS,
  });
}

function elementAt(anchor: string): HTMLElement | undefined {
  return [anchor, anchorKey(anchor)]
    .map((id) => document.getElementById(ID_PREFIX + id) ?? document.getElementsByName(ID_PREFIX + id)[0])
    .find(Boolean);
}
