import { type Dirent, readdirSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf, messageOf, PinaxError } from '../../../model/errors.js';
import type { SourceContext, Survey } from '../../../model/source.js';
import { type FileFilter, isSkippedFolder, staysInside, versionOf } from './files.js';
import { GitIgnore } from './gitignore.js';
import { attachment } from './names.js';

/**
 * Synchronous calls list a folder several times faster, so the walk uses them and yields to the event loop this often.
 */
const FILES_PER_TURN = 250;

type SurveyFilter = Pick<SourceContext, 'name' | 'includes' | 'skips'>;

/** For a look at a folder that is not a source yet. */
export const EVERYTHING: SurveyFilter = { name: 'sample', includes: () => true, skips: () => false };

/** Lists the wanted files under `root`, and everything else there that a link could point at. */
export async function surveyFolder(root: string, context: SurveyFilter, isWanted: FileFilter): Promise<Survey> {
  const walk = new FolderWalk(root, context, isWanted);
  try {
    await walk.folder('', GitIgnore.above(root));
  } catch (error) {
    if (!codeOf(error)) throw error;
    const cause = { ENOENT: 'it does not exist', ENOTDIR: 'it is not a folder' }[codeOf(error)] ?? messageOf(error);
    throw new PinaxError('source_unavailable', `Can't read the folder ${root}: ${cause}.`);
  }
  return walk.survey;
}

class FolderWalk {
  readonly survey: Required<Omit<Survey, 'canWrite' | 'warning' | 'mayBeEmpty'>> = {
    items: [],
    attachments: [],
    unlisted: [],
    gaps: [],
  };
  private visited = 0;

  constructor(
    private readonly root: string,
    private readonly context: SurveyFilter,
    private readonly isWanted: FileFilter,
  ) {}

  /** `relativePath` is spelled as on disk, without normalization, and ends in `/` unless it is empty. */
  async folder(relativePath: string, inherited: GitIgnore): Promise<void> {
    const location = `${this.root}/${relativePath}`;
    const children = readdirSync(location, { withFileTypes: true });
    const hasRules = children.some((child) => child.name === '.gitignore' && child.isFile());
    const rules = hasRules ? inherited.withFileIn(location) : inherited;
    this.survey.attachments.push(attachment(this.pathOf(relativePath)));

    const seenPaths = new Set<string>();
    for (const child of children) {
      if (++this.visited % FILES_PER_TURN === 0) await nextTurn();
      const path = this.pathOf(relativePath + child.name);
      try {
        if (seenPaths.has(path)) throw new Error('another name in its folder differs only in how accents are encoded');
        seenPaths.add(path);
        if (child.isDirectory()) await this.subfolder(relativePath, child.name, rules);
        else this.file(relativePath + child.name, child, rules);
      } catch (error) {
        const misnamed = child.name.includes('\ufffd');
        // The file vanished during the walk, or is a dangling link.
        if (['ENOENT', 'ELOOP'].includes(codeOf(error)) && !misnamed) continue;
        const cause = `Can't read ${path}: ${misnamed ? 'its name is not UTF-8' : messageOf(error)}.`;
        this.survey.gaps.push({ prefix: child.isDirectory() ? `${path}/` : path, cause });
      }
    }
  }

  private async subfolder(relativePath: string, name: string, rules: GitIgnore): Promise<void> {
    const path = this.pathOf(`${relativePath}${name}/`);
    if (isSkippedFolder(name) || rules.ignores(`${name}/`) || this.context.skips(path.slice(0, -1)))
      this.skipFolder(path);
    else await this.folder(`${relativePath}${name}/`, rules.enter(name));
  }

  private skipFolder(path: string): void {
    this.survey.attachments.push(attachment(path));
    this.survey.unlisted.push(path);
  }

  private file(relativePath: string, child: Dirent, rules: GitIgnore): void {
    const path = this.pathOf(relativePath);
    const location = `${this.root}/${relativePath}`;
    const wanted = this.isWanted(child.name) && !rules.ignores(child.name) && this.context.includes(path);
    const stats = wanted || child.isSymbolicLink() ? statSync(location) : undefined;
    if (stats?.isDirectory()) {
      this.skipFolder(`${path}/`);
    } else if (wanted && stats?.isFile() && (!child.isSymbolicLink() || staysInside(this.root, location))) {
      const locator = path.endsWith(`/${relativePath}`) ? undefined : relativePath;
      this.survey.items.push({ path, version: versionOf(stats), locator, bytes: stats.size });
    } else {
      this.survey.attachments.push(attachment(path));
    }
  }

  private pathOf(relativePath: string): string {
    return `${this.context.name}/${relativePath.normalize('NFC')}`;
  }
}
