// A folder of a team's `.sql` files as a source. Each file is a document, and its queries count as usage.
import { isDocumentName, leafOf } from '../../model/paths.js';
import type { ListedItem, ReadResult, Source, SourceContext, Survey } from '../../model/source.js';
import { readTextFile } from '../shared/folder/read-text-file.js';
import { EVERYTHING, surveyFolder } from '../shared/folder/survey.js';
import { watchFolder } from '../shared/folder/watch.js';
import { scriptEntry, unreadableScript } from './script.js';

export class SqlSource implements Source {
  constructor(
    private readonly root: string,
    private readonly database: string | undefined,
    private readonly context: SourceContext,
  ) {}

  survey(): Promise<Survey> {
    return surveyFolder(this.root, this.context, isScriptName);
  }

  async read(items: ListedItem[]): Promise<ReadResult[]> {
    return items.flatMap(
      (item) =>
        readTextFile(this.root, item, {
          parse: (text) => scriptEntry(item.path, text, this.database),
          unreadable: (cause) => unreadableScript(item.path, cause),
        }) ?? [],
    );
  }

  watch(changed: () => void, failed: (error: unknown) => void): Promise<() => Promise<void>> {
    return watchFolder(this.root, isScriptName, changed, failed);
  }
}

/** Whether a folder has `.sql` files, and no pages but READMEs. */
export async function holdsOnlyQueries(root: string): Promise<boolean> {
  const isEither = (name: string): boolean => isScriptName(name) || (isDocumentName(name) && leafOf(name) !== 'readme');
  const { items } = await surveyFolder(root, EVERYTHING, isEither);
  return items.length > 0 && items.every(({ path }) => isScriptName(path));
}

function isScriptName(name: string): boolean {
  return /\.sql$/i.test(name);
}
