import { lazy, type ReactNode } from 'react';
import { Code } from '../parts/components.js';
import { LazyBoundary, Notice } from '../parts/states.js';
import type { MarkdownProps } from './markdown.js';

const Markdown = lazy(() => import('./markdown.js'));

/** Renders Markdown, and falls back to the raw text if rendering fails. */
export function Prose(props: MarkdownProps): ReactNode {
  return (
    <LazyBoundary
      errorFallback={
        <>
          <Notice>This could not be rendered, so here is its text. A reload may help.</Notice>
          <Code>{props.text}</Code>
        </>
      }
    >
      <Markdown {...props} />
    </LazyBoundary>
  );
}
