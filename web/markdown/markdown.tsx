// Renders Markdown as sanitized HTML. Views use it through prose.tsx, which loads this large module on demand.
// plugins.ts adds wiki-links and alerts, and points links at catalog entries.
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeRaw from 'rehype-raw';
import rehypeSanitize, { defaultSchema } from 'rehype-sanitize';
import remarkGfm from 'remark-gfm';
import { anchorKey } from '../../src/model/references.js';
import { useAnchor } from '../data/visits.js';
import { alerts, type Page, placeInCatalog, wikiLinks } from './plugins.js';

const ID_PREFIX = 'user-content-';
/** The HTML that is allowed. It omits tags that load media, and strips scripts and styles together with their text. */
const SANITIZE_SCHEMA = {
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
  // The entry's title is the only h1, so every heading moves down a level.
  h1: 'h2',
  h2: 'h3',
  h3: 'h4',
  h4: 'h5',
  h5: 'h6',
  // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users must be able to scroll it
  table: ({ node: _, ...rest }) => <table {...rest} tabIndex={0} />,
};

export interface MarkdownProps {
  text: string;
  /** The document whose body is `text`, if there is one. */
  page?: Page;
  anchor?: string;
}

/**
 * Caches rendered documents. A long one takes seconds to parse, and React restarts a first render on any other update.
 */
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
    rehypePlugins: [rehypeRaw, [placeInCatalog, page], [rehypeSanitize, SANITIZE_SCHEMA]],
    components: COMPONENTS,
  });
}

function elementAt(anchor: string): HTMLElement | undefined {
  return [anchor, anchorKey(anchor)]
    .map((id) => document.getElementById(ID_PREFIX + id) ?? document.getElementsByName(ID_PREFIX + id)[0])
    .find(Boolean);
}
