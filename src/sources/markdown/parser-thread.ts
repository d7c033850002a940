import type { DocumentStructure } from '../../model/entry.js';
import type { ListedItem, ReadResult } from '../../model/source.js';
import { readFile } from './read-file.js';

export interface ReadTask {
  root: string;
  format: DocumentStructure['format'];
  items: ListedItem[];
}

export default function readFiles({ root, format, items }: ReadTask): ReadResult[] {
  return items.flatMap((item) => readFile(root, format, item) ?? []);
}
