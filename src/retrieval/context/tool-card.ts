import type { StoredEntry } from '../../adapters/store/reader.js';
import { signatureOf } from '../../model/formats/signature.js';
import { isReadOnly } from '../../model/tool.js';
import { lines, oneLine, shorten } from '../../support/wording.js';
import type { Card } from './snippet.js';

const DESCRIPTION_CHARS = [160, 800];

export function toolCard({ path, description = '', status, tool = { input_schema: {} } }: StoredEntry): Card {
  const marks = [isReadOnly(tool) && 'read-only', status !== 'active' && status].filter(Boolean);
  const about = oneLine(description);
  const texts = DESCRIPTION_CHARS.map((chars) =>
    lines(
      oneLine(`${path}${marks.length > 0 ? ` [${marks.join(', ')}]` : ''} ${shorten(about, chars)}`),
      `  ${oneLine(signatureOf(tool.input_schema))}`,
    ),
  );
  return { path, kind: 'tool', texts: [...new Set(texts)], isCut: about.length > Math.max(...DESCRIPTION_CHARS) };
}
