import type { MentionTarget } from '../../adapters/store/mentions.js';
import type { AddressMention, SchemaRow, ServerUri } from '../../model/mentions.js';
import { folderOf, nameOf, pathOfNames, sourceOf } from '../../model/paths.js';
import { anchorKey, namesAnchor } from '../../model/references.js';
import { folded, type Known } from './catalog-view.js';
import { contradicts, isSameType } from './column-types.js';
import type { Findings } from './findings.js';

/** An address leaves no doubt, so what it names must exist, in a fresh catalog too. */
export function resolveAddress({ address, line, about }: AddressMention, known: Known, found: Findings): void {
  const isUri = !('path' in address);
  for (const path of isUri ? pathsAt(address, known, found) : [address.path]) {
    const target = known.at(path);
    if (!target && !known.isGone(path)) continue;
    // A `pinax://` address has its link already.
    if (isUri) found.link({ relation: 'resource', target: target?.path ?? path, line });
    if (!target) {
      found.report({ target: path, line });
      for (const row of about?.rows ?? [])
        if (!row.isDoubtful) found.link({ relation: 'describes', target: path, column: row.name, line: row.line });
    } else if (about) describe(target, about, known, found);
    else if (!isUri && address.anchor && lacks(target, address.anchor, known))
      found.report({ target: target.path, column: address.anchor, line });
  }
}

function lacks(target: MentionTarget, anchor: string, known: Known): boolean {
  const anchors = new Set(target.table?.columns.map(({ name }) => anchorKey(name)));
  return known.listsAllColumns(target) && !namesAnchor(anchor, anchors);
}

/** The table at a database's own URI. Two sources may read different parts of one server. */
function pathsAt(uri: ServerUri, known: Known, found: Findings): string[] {
  const paths = known.sources.flatMap(({ name, address }) => {
    if (!address?.schemes.includes(uri.scheme) || address.host !== uri.host) return [];
    if (address.port !== (uri.port ?? address.defaultPort)) return [];
    const [database = '', ...rest] = uri.names;
    if (address.database !== undefined && folded(database) !== folded(address.database)) return [];
    const names = address.database === undefined ? uri.names : rest;
    if (names.length === 2) return pathOfNames(name, ...names);
    const [only, second] = names.length === 1 && address.database ? known.tablesNamed([name, ...names]) : [];
    return only && !second && sourceOf(only.path) === name ? only.path : [];
  });
  const key = ['uri', JSON.stringify(uri)];
  const present = paths.find((path) => known.at(path));
  const remembered = present ?? found.recall(...key);
  if (remembered) found.remember(remembered, ...key);
  // The server may have databases and schemas that the catalog leaves out.
  return remembered ? [remembered] : paths.filter((path) => known.isFolder(folderOf(path))).slice(0, 1);
}

function describe(
  target: MentionTarget,
  { description, keywords, rows }: NonNullable<AddressMention['about']>,
  known: Known,
  found: Findings,
): void {
  if (!target.table) return;
  const columns = rows.flatMap((row) => {
    const name = judge(row, target, known, found);
    return name !== undefined && row.description ? { name, description: row.description } : [];
  });
  found.note = { target: target.path, description, keywords, columns };
}

/** Without the quotes, the table's name and the `[]` that people write around a column's. */
function bareName(written: string, { path }: MentionTarget): string {
  const [first = '', ...rest] = written.replace(/"|\[\]$/g, '').split('.');
  return (rest.length > 0 && folded(first) === folded(nameOf(path)) ? rest : [first, ...rest]).join('.');
}

/** Returns the name of the row's column, if there is one. */
function judge(row: SchemaRow, target: MentionTarget, known: Known, found: Findings): string | undefined {
  const bare = bareName(row.name, target);
  const column = known.column(target, row.name) ?? known.column(target, bare);
  const link = {
    relation: 'describes' as const,
    target: target.path,
    column: column?.name ?? row.name,
    line: row.line,
  };
  const key = ['column', target.path, row.name];
  if (!column) {
    const wasThere = found.recall(...key) !== undefined;
    if (wasThere) found.remember('', ...key);
    // A field inside a column, such as a JSON one.
    const holder = wasThere ? undefined : known.column(target, bare.replace(/(?:\.|\[|->).*/, ''));
    if (holder) found.link({ ...link, column: holder.name });
    else if (wasThere ? !target.isPartial : !row.isDoubtful && known.listsAllColumns(target)) found.reportGone(link);
    return undefined;
  }
  found.remember('', ...key);
  found.link(link);
  // The type of `tags[]` is that of one element.
  if (row.type === undefined || (row.name.endsWith('[]') && !column.name.endsWith('[]'))) return column.name;

  const typeKey = ['type', target.path, row.name, row.type];
  const isSame = isSameType(row.type, column.type);
  const wasSame = found.recall(...typeKey) !== undefined;
  if (isSame || wasSame) found.remember('', ...typeKey);
  if (!isSame && known.listsAllColumns(target) && (wasSame || (!row.isDoubtful && contradicts(row.type, column.type))))
    found.report({
      target: target.path,
      column: column.name,
      line: row.line,
      types: { written: row.type, actual: column.type },
    });
  return column.name;
}
