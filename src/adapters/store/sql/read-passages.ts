import type { Passage } from '../../../model/entry.js';
import { noteLabels } from '../../../model/formats/note-text.js';
import type { Kind } from '../../../model/kinds.js';
import type { Note } from '../../../model/notes.js';
import type { StoredTablePage } from '../mentions.js';
import type { PassageReader } from '../reader.js';
import { type ScopedReader, VISIBLE } from './scope.js';
import { generatedDescriptions, notesFor, pagesFor, tablesAmong } from './table-annotations.js';

export function passageReader(scope: ScopedReader): PassageReader {
  return {
    async passages(paths) {
      const rows = await scope.all<{ path: string; kind: Kind; passages: string }>(
        `SELECT path, kind, passages FROM entries e JOIN texts USING (id) WHERE path IN :paths AND ${VISIBLE}`,
        { paths },
      );
      const [generated, pages, notes] = await Promise.all([
        generatedDescriptions(scope.sql, rows),
        pagesFor(scope, rows),
        notesFor(scope, tablesAmong(rows)),
      ]);
      const byPath = new Map<string, Passage[]>();
      for (const { path, passages } of rows) {
        const all: Passage[] = [
          ...JSON.parse(passages),
          ...(pages.get(path) ?? []).map(pagePassage),
          ...(notes.get(path) ?? []).map(notePassage),
        ];
        const text = generated.get(path)?.text;
        if (text) all.push({ heading: 'Model-written', text });
        byPath.set(path, all);
      }
      return byPath;
    },
  };
}

function notePassage(note: Note): Passage {
  return { heading: `${note.path} [${noteLabels(note)}]`, text: `${note.question ?? ''} ${note.text}` };
}

function pagePassage({ path, description, columns }: StoredTablePage): Passage {
  return {
    heading: path,
    text: [description ?? '', ...columns.map((column) => `${column.name}: ${column.description}`)].join(' '),
  };
}
