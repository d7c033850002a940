import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, parse as parsePath, relative, resolve, sep } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { messageOf, PinaxError } from '../../model/errors.js';
import { describeProblem, problemOf } from '../../support/problems.js';
import { isRecord } from '../../support/records.js';
import type { Imported, Launch, Settings } from '../source-type.js';
import { markSecrets, type Server } from './secrets.js';
import { mcpSettings } from './settings.js';

const { command, args, env, url, headers } = mcpSettings;
const entrySchema = z.object({
  command,
  args,
  env,
  url,
  headers,
  serverUrl: url,
  type: z.string().optional(),
  cwd: z.string().optional(),
  envFile: z.string().optional(),
  disabled: z.boolean().optional(),
});

/**
 * Turns the target of `pinax add` into sources. The target is another client's configuration file, a URL or a command.
 */
export function importServers(target: string, launch: Launch, folder: string): Imported | undefined {
  if (/\.jsonc?$/i.test(target) && launch.args.length === 0) return importFile(resolve(target), folder);
  if (/^https?:\/\//i.test(target)) {
    const labels = URL.canParse(target) ? new URL(target).hostname.split('.') : [];
    // Name the source after the domain: `mcp.example.com` gives `example`.
    const name = labels.findLast((label, at) => at < labels.length - 1 && /^[a-z]/.test(label)) ?? 'tools';
    const settings = settingsOf({ url: target, headers: launch.headers }, { sse: /\/sse\/?(?:\?|$)/.test(target) });
    return { sources: [{ name, settings }], notes: [] };
  }
  const isLauncher = /^(?:npx|bunx|uvx|pipx|node|deno|bun|python3?|tsx)$/.test(basename(target));
  const program = (isLauncher && launch.args.find((word) => !/^-|^run$/.test(word))) || target;
  const withoutVersion = program.replace(/(?<=.)@[^/]*$/, '');
  const name = parsePath(withoutVersion).name.replace(/^(?:mcp-)?server-|-mcp(?:-server)?$/g, '');
  const server = { command: target, args: launch.args, env: launch.env };
  return { sources: [{ name, settings: settingsOf(server, { cwd: relative(folder, '.') }) }], notes: [] };
}

function importFile(file: string, folder: string): Imported {
  const isInEditorFolder = /^\.(?:cursor|vscode)$/.test(basename(dirname(file)));
  const project = dirname(isInEditorFolder ? dirname(file) : file);
  // A user-level file applies to whichever project is open, so its paths are resolved from our folder.
  const isProjectFile = project !== homedir() && !/^claude_desktop_config|^settings$/.test(parsePath(file).name);
  const root = isProjectFile ? project : folder;
  const imported: Imported = { sources: [], notes: [] };
  for (const [name, written] of Object.entries(serversIn(file, folder))) {
    const prompted = new Set<string>();
    const parsed = entrySchema.safeParse(translateVariables(written, root, prompted));
    const skip = (why: string): number => imported.notes.push(`Skipped ${name}: ${why}`);
    if (!parsed.success) {
      skip(describeProblem(problemOf(parsed.error, entrySchema, written), 'its entry'));
      continue;
    }
    const { serverUrl, type, cwd = '.', envFile, disabled, ...server } = parsed.data;
    server.url ??= serverUrl;
    if (disabled) skip('it is disabled.');
    else if (isPinax(name, server)) skip('it is Pinax itself.');
    else if (envFile && !existsSync(resolve(root, envFile))) skip(`its ${envFile} does not exist.`);
    else if (!server.command === !server.url) skip('it needs either a command or a URL.');
    else {
      if (envFile) server.env = { ...parseEnv(readText(resolve(root, envFile))), ...server.env };
      const extra = { cwd: server.command && relative(folder, resolve(root, cwd)), sse: type === 'sse' };
      imported.sources.push({ name, settings: settingsOf(server, extra) });
      for (const variable of prompted)
        imported.notes.push(`${name} needs ${variable}, in the environment or in .pinax/.env.`);
    }
  }
  return imported;
}

function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new PinaxError('invalid_input', `Can't read ${file}: ${messageOf(error)}.`);
  }
}

function serversIn(file: string, folder: string): Record<string, unknown> {
  const text = readText(file);
  const errors: ParseError[] = [];
  const json = Object(parseJsonc(text, errors, { allowTrailingComma: true }));
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split(/\r\n?|\n/).length;
    throw new PinaxError(
      'invalid_input',
      `${file}:${line}: This is not valid JSON (${printParseErrorCode(errors[0].error)}).`,
    );
  }
  const lists = [json.mcpServers, json.servers, json.mcp?.servers, json.projects?.[folder]?.mcpServers].filter(
    isRecord,
  );
  if (lists.length === 0) throw new PinaxError('invalid_input', `${file} has neither \`mcpServers\` nor \`servers\`.`);
  return Object.fromEntries(lists.flatMap(Object.entries));
}

/**
 * Rewrites other clients' variables in our notation. Variables that the client would prompt for are added to
 * `prompted`.
 */
function translateVariables(entry: unknown, root: string, prompted: Set<string>): unknown {
  const builtIns = new Map([
    ['workspaceFolder', root],
    ['workspaceRoot', root],
    ['CLAUDE_PROJECT_DIR', root],
    ['workspaceFolderBasename', basename(root)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
  const translate = (whole: string, inner: string): string => {
    if (!inner.startsWith('input:')) return builtIns.get(inner) ?? whole.replace('${env:', '${');
    const variable = inner.slice('input:'.length).toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');
    prompted.add(variable);
    return `\${${variable}}`;
  };
  return JSON.parse(JSON.stringify(entry), (_, value) =>
    typeof value === 'string' ? value.replace(/\$\{([^}]+)\}/g, translate) : (value ?? undefined),
  );
}

function isPinax(name: string, { command = '', args = [], url = '' }: Server): boolean {
  if (/^http:\/\/(?:localhost|127\.0\.0\.1):7462\/mcp/.test(url)) return true;
  const words = [command, ...args];
  const isPinaxProgram = (word: string): boolean =>
    /(?:^|[\\/])pinax(?:@[^\\/]*|\.\w+)?$|[\\/]dist[\\/]bin[\\/]main\.js$/.test(word);
  return name.toLowerCase() === 'pinax' || (words.includes('serve') && words.some(isPinaxProgram));
}

/** Builds a source's settings, and leaves out empty and default values. */
function settingsOf(server: Server, extra: Settings): Settings {
  const all = Object.entries({ command: server.command, ...markSecrets(server), ...extra });
  return Object.fromEntries(
    all.filter(([, value]) => value && (typeof value !== 'object' || Object.keys(value).length > 0)),
  );
}
