import { existsSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { type Document, isMap, isScalar, type YAMLMap } from 'yaml';
import { messageOf, PinaxError } from '../core/errors.js';
import { parseConfig, readConfigText } from './file.js';
import { isTrusted, trust } from './trust.js';

/** Keeps comments and line endings, and writes nothing that would not load. */
export function editFile<Result>(file: string, change: (document: Document) => Result): Result {
  const before = existsSync(file) ? readConfigText(file) : '';
  // A file that needs no trust has nothing in it that a stranger could misuse.
  const wasHarmless = !parseConfig(file, before).config.isUntrusted;
  const staysTrusted = wasHarmless || isTrusted(file, before);
  const { document } = parseConfig(file, before.replaceAll('\r\n', '\n'));
  if (!isMap(document.contents)) document.contents = document.createNode({});

  const result = change(document);
  try {
    const after = document.toString({ lineWidth: 0 });
    const needsTrust = parseConfig(file, after).config.isUntrusted;
    const saved = before.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
    writeFileAtomic.sync(file, saved);
    if (needsTrust && staysTrusted) trust(file, saved);
  } catch (error) {
    throw error instanceof PinaxError
      ? error
      : new PinaxError('invalid_config', `Can't write ${file}: ${messageOf(error)}.`);
  }
  return result;
}

export function editSources<Result>(file: string, change: (sources: YAMLMap, document: Document) => Result): Result {
  return editFile(file, (document) => change(mapAt(document, 'sources'), document));
}

/** The map under a top-level key, which is made if it is missing or empty. */
export function mapAt(document: Document, key: string): YAMLMap {
  const written = document.get(key, true);
  const map = isMap(written) ? written : document.createNode({});
  if (isScalar(written)) map.commentBefore = [written.commentBefore, written.comment].filter(Boolean).join('\n');
  if (map.items.length === 0) map.flow = false;
  document.set(key, map);
  return map;
}

/** YAML reads a name such as `2024` as a number. */
export function keyOf(sources: YAMLMap, name: string): unknown {
  const keys = sources.items.map(({ key }) => (isScalar(key) ? key.value : key));
  return keys.find((key) => String(key) === name) ?? name;
}
