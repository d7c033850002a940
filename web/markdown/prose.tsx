import { lazy, type ReactNode } from 'react';
import { Code } from '../parts/bits.js';
import { OnDemand } from '../parts/states.js';
import type { MarkdownProps } from './markdown.js';

const Markdown = lazy(() => import('./markdown.js'));

/** Markdown, or its text where that can't be rendered. */
export function Prose(props: MarkdownProps): ReactNode {
  return (
    <OnDemand otherwise={<Code>{props.text}</Code>}>
      <Markdown {...props} />
    </OnDemand>
  );
}
