import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';

interface Layer {
  rules: Ignore;
  /** From the folder of the `.gitignore` down to the current one. */
  way: string;
}

/** The `.gitignore` files that apply in one folder, the nearest first. */
export class GitIgnore {
  private constructor(private readonly layers: Layer[]) {}

  /** What the repository around `root` says. Its rules are dropped if they ignore `root`, which the user asked for. */
  static above(root: string): GitIgnore {
    const none = new GitIgnore([]);
    const names: string[] = [];
    let folder = root;
    for (; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
      if (folder === dirname(folder)) return none;
      names.unshift(basename(folder));
    }
    let rules = none;
    for (const name of names) {
      if (existsSync(join(folder, '.gitignore'))) rules = rules.withFileIn(folder);
      rules = rules.ignores(`${name}/`) ? none : rules.enter(name);
      folder = join(folder, name);
    }
    return rules;
  }

  withFileIn(folder: string): GitIgnore {
    const text = new TextDecoder().decode(readFileSync(join(folder, '.gitignore')));
    return new GitIgnore([
      { rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text), way: '' },
      ...this.layers,
    ]);
  }

  enter(name: string): GitIgnore {
    return new GitIgnore(this.layers.map(({ rules, way }) => ({ rules, way: `${way}${name}/` })));
  }

  /** A folder's name ends in `/`. */
  ignores(name: string): boolean {
    for (const { rules, way } of this.layers) {
      const { ignored, unignored } = rules.test(way + name);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}
