import type { Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';

/**
 * Left to replace a selection itself, Chromium carries its colour over in an inline style, which the page's policy
 * forbids. So the editor replaces it.
 */
export const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null) return false;
    // The browser tells of a new selection only later, which may be after this input.
    document.dispatchEvent(new Event('selectionchange'));
    const { from, to, empty } = view.state.selection.main;
    if (empty) return false;
    const insert = (): Transaction =>
      view.state.update(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    // One of them puts brackets around the selection.
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
  // A composition can't be prevented, but it can find the selection gone.
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) view.dispatch(view.state.replaceSelection(''), { userEvent: 'input.type' });
  },
});
