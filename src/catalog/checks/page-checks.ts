import { isNoteOrDecision } from '../../model/notes.js';
import { isReservedPage } from '../../model/okf.js';
import { folderOf, isDocumentName, leafOf, sourceOf } from '../../model/paths.js';
import { isStale } from '../../model/staleness.js';
import { listOf } from '../../support/records.js';
import { valueAt } from '../lookup/metadata.js';
import type { CheckFactory, Finding } from './check.js';

export const parseFailure: CheckFactory = () => ({
  visit: ({ path, parseErrors }) => parseErrors.map((error) => ({ path, ...error })),
});

export const stale: CheckFactory = () => ({
  visit(entry) {
    // A deprecated page is kept for its history, and nobody is going to review it.
    if (!isStale(entry) || entry.status === 'deprecated') return [];
    const message = `It has been stale since ${entry.metadata.stale_after}.`;
    return [{ path: entry.path, line: entry.document?.fieldLines.stale_after, message }];
  },
});

export const missingField: CheckFactory = ({ required_fields }) => ({
  visit({ path, document, metadata, parseStatus }) {
    // Front matter that could not be parsed is reported by `parse_failure`.
    const unread = parseStatus !== 'ok' && Object.keys(metadata).length === 0;
    // A note has the fields that `remember` writes, and a script has no front matter.
    if (!document || document.note || !isDocumentName(path) || isReservedPage(path) || unread) return [];
    const required = new Set([...(document.format === 'okf' ? ['type'] : []), ...required_fields]);
    return [...required]
      .filter((field) => listOf(valueAt(metadata, field)).every((value) => String(value).trim() === ''))
      .map((field) => ({
        path,
        line: document.fieldLines[field] ?? 1,
        message: `The front matter has no \`${field}\`.`,
      }));
  },
});

export const duplicateId: CheckFactory = () => {
  const firstPathWithId = new Map<string, string>();
  return {
    visit({ path, document, metadata: { id } }) {
      if (!document || (typeof id !== 'string' && typeof id !== 'number') || id === '') return [];
      // Docusaurus puts a page's folder before its id.
      const key = `${document.format === 'docusaurus' ? folderOf(path) : sourceOf(path)}/${id}`;
      const first = firstPathWithId.get(key);
      if (first) return [{ path, line: document.fieldLines.id, message: `${first} has the id "${id}" too.` }];
      firstPathWithId.set(key, path);
      return [];
    },
  };
};

export const missingIndex: CheckFactory = () => {
  const indexed = new Map<string, boolean>();
  return {
    visit({ path, type, document }) {
      const folder = folderOf(path);
      // Notes come and go by themselves, so nobody keeps an index of them.
      if (document?.format === 'okf' && !isNoteOrDecision({ type, document }))
        indexed.set(folder, indexed.get(folder) || leafOf(path) === 'index');
      return [];
    },
    finish: () =>
      [...indexed].flatMap(([path, hasIndex]) => (hasIndex ? [] : { path, message: 'The folder has no index.md.' })),
  };
};

export const curationConflict: CheckFactory = () => {
  // Both tables of a join have its conflict.
  const findings = new Map<string, Finding>();
  return {
    visit({ curation }) {
      for (const { about, kept, dropped } of curation?.conflicts ?? []) {
        const message = `It disagrees with ${kept.page}:${kept.line} on ${about}, and is not followed.`;
        findings.set(`${dropped.page}:${dropped.line} ${message}`, { path: dropped.page, line: dropped.line, message });
      }
      return [];
    },
    finish: () => [...findings.values()],
  };
};
