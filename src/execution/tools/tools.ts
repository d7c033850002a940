// Calls the tools of MCP sources. Every call goes through `Tools.call`, which checks permissions and writes the audit
// record. catalog.ts publishes the list of tools as a breadcrumb, and requests.ts runs calls that arrive as
// breadcrumbs.
import type { EntryReader } from '../../adapters/store/reader.js';
import { type Caller, requireRole } from '../../model/caller.js';
import { PinaxError } from '../../model/errors.js';
import { exactJson, refuseUnsafeIntegers } from '../../model/formats/exact-json.js';
import { resultText } from '../../model/formats/tool-result.js';
import { KINDS } from '../../model/kinds.js';
import { leafOf, sourceOf } from '../../model/paths.js';
import type { Source } from '../../model/source.js';
import { type CallOptions, isReadOnly, type ToolPolicy, type ToolResult } from '../../model/tool.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { onAbort, unlessAborted } from '../../support/abort.js';
import { nearest } from '../../support/nearest.js';
import { isTooDeep, MAX_DEPTH } from '../../support/records.js';
import { listed, shorten } from '../../support/wording.js';
import type { AuditLog } from '../audit/audit-log.js';

const MAX_RUNNING = 200;
const MAX_AUDITED_CHARS = 10_000;

export interface ToolCall {
  path: string;
  input: Record<string, unknown>;
  /** Runs the tool only if its server currently marks it read-only, even if `allow_tools` names it. */
  requireReadOnly?: boolean;
}

export interface ToolCallContext extends CallOptions {
  caller: Caller;
  /** The sources that the caller may see. `reader` is limited to the same ones. */
  sources: readonly string[];
  reader: EntryReader;
}

/** The only way from a caller to a tool. */
export class Tools {
  private readonly running = new Map<AbortController, Promise<unknown>>();

  constructor(
    private readonly sources: OpenSources<Source>,
    private readonly audit: AuditLog,
  ) {}

  /** Checks, runs and audits a call. */
  async call({ path, input, requireReadOnly }: ToolCall, user: ToolCallContext): Promise<ToolResult> {
    if (isTooDeep(input)) throw new PinaxError('too_large', `The arguments are nested over ${MAX_DEPTH} deep.`);
    const stop = new AbortController();
    const stopListening = user.signal && onAbort(user.signal, () => stop.abort(cancelled()));
    const result = this.audit.record(
      user.caller,
      (recordStart) =>
        this.execute(
          { path: path.normalize('NFC'), input, requireReadOnly },
          { ...user, signal: stop.signal },
          recordStart,
        ),
      (answer) => ({
        operation: 'call_tool',
        statement: path,
        params: shorten(exactJson(input), MAX_AUDITED_CHARS),
        sources: user.sources.filter((name) => name === sourceOf(path)),
        ...(answer?.isError && {
          outcome: 'tool_failed',
          error: this.policyOf(path)?.withoutSecrets(resultText(answer)),
        }),
      }),
    );
    this.running.set(stop, result);
    return result.finally(() => {
      this.running.delete(stop);
      stopListening?.();
    });
  }

  /** Cancels the running calls, and waits for them to end. */
  async close(): Promise<void> {
    for (const stop of this.running.keys()) stop.abort(cancelled());
    await Promise.allSettled(this.running.values());
  }

  private policyOf(path: string): ToolPolicy | undefined {
    return this.sources.configured.find(({ name }) => name === sourceOf(path))?.tools;
  }

  private async execute(
    { path, input, requireReadOnly }: ToolCall,
    user: ToolCallContext & { signal: AbortSignal },
    recordStart: () => Promise<void>,
  ): Promise<ToolResult> {
    const { caller, reader, signal } = user;
    requireRole(caller, 'admin', 'call tools');
    refuseUnsafeIntegers(input);
    if (this.running.size >= MAX_RUNNING)
      throw new PinaxError('busy', `${MAX_RUNNING} tools are running already.`, 'Try again when one has ended.');
    const name = sourceOf(path);
    const policy = this.policyOf(path);
    if (!policy || !user.sources.includes(name)) throw await unknownTool(path, reader);

    // Check the stored entry first, to refuse a call without starting its server. Then check the server's current
    // listing, because the stored one may be out of date.
    const isAllowed = !requireReadOnly && (await policy.allows(path));
    const stored = isAllowed ? undefined : (await reader.entry(path))?.tool;
    if (stored && !isReadOnly(stored)) throw notAllowed(path, policy);
    const source = await this.sources.get(name);
    const tool = source.tool && (await unlessAborted(source.tool(path), signal));
    if (!tool) throw await unknownTool(path, reader);
    if (!isAllowed && !isReadOnly(tool)) throw notAllowed(path, policy);
    await recordStart();
    return tool.call(input, user);
  }
}

function cancelled(): PinaxError {
  return new PinaxError('cancelled', 'The call was cancelled. The tool may have done part of its work.');
}

function notAllowed(path: string, { allowed }: ToolPolicy): PinaxError {
  const source = sourceOf(path);
  const glob = path.slice(source.length + 1).replace(/[*?[\]{}!\\]/g, '\\$&');
  const globs = [...allowed, glob].map((item) => JSON.stringify(item)).join(', ');
  return new PinaxError(
    'forbidden',
    `${path} is not marked read-only, and \`allow_tools\` does not name it.`,
    `To allow it, the user adds this line under the source ${source} in pinax.yaml, and runs \`pinax trust\`: allow_tools: [${globs}]`,
  );
}

/** Suggests similar paths. A call may have side effects, so a near match is never run in place of the given path. */
async function unknownTool(path: string, reader: EntryReader): Promise<PinaxError> {
  const leaves = nearest(leafOf(path), await reader.leaves('isCallable'), 5);
  const candidates = await reader.summaries(await reader.pathsWithLeaves(leaves));
  const near = candidates
    .filter((entry) => KINDS[entry.kind].isCallable && entry.path !== path)
    .map((entry) => entry.path);
  return new PinaxError(
    'not_found',
    `There is no tool "${path}".`,
    near.length > 0 ? `Give its path in full: ${listed(near)}` : 'Find its path with `search`.',
  );
}
