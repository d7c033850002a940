import type { Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';

/**
 * Makes the editor, and not the browser, replace a selection that the user types over. Chromium would keep the
 * selection's colour in an inline style, which the Content Security Policy forbids.
 */
export const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null) return false;
    // The browser reports a new selection asynchronously, possibly after this input, so make the editor read it now.
    document.dispatchEvent(new Event('selectionchange'));
    const { from, to, empty } = view.state.selection.main;
    if (empty) return false;
    const insert = (): Transaction =>
      view.state.update(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    // Run the editor's input handlers first. One of them wraps the selection in brackets.
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
    return true;
  },
  // IME composition can't be prevented, so delete the selection before it starts.
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) view.dispatch(view.state.replaceSelection(''), { userEvent: 'input.type' });
  },
});
