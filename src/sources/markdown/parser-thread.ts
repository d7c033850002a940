import type { DocumentShape } from '../../model/entry.js';
import type { ReadResult, Sighting } from '../../model/source.js';
import { readFile } from './read-file.js';

export interface ReadTask {
  root: string;
  format: DocumentShape['format'];
  sightings: Sighting[];
}

export default function readFiles({ root, format, sightings }: ReadTask): ReadResult[] {
  return sightings.flatMap((sighting) => readFile(root, format, sighting) ?? []);
}
