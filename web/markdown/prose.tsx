import { lazy, type ReactNode } from 'react';
import { Code } from '../parts/bits.js';
import { Notice, OnDemand } from '../parts/states.js';
import type { MarkdownProps } from './markdown.js';

const Markdown = lazy(() => import('./markdown.js'));

/** Markdown, or its text where that can't be rendered. */
export function Prose(props: MarkdownProps): ReactNode {
  return (
    <OnDemand
      otherwise={
        <>
          <Notice>This could not be rendered, so here is its text. A reload may help.</Notice>
          <Code>{props.text}</Code>
        </>
      }
    >
      <Markdown {...props} />
    </OnDemand>
  );
}
