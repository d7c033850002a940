import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BreadcrumbReader, NewBreadcrumb, OpenRequest } from '../../adapters/store/breadcrumbs.js';
import type { Store } from '../../adapters/store/store.js';
import type { RequestPayload } from '../../catalog/breadcrumbs/tool-records.js';
import { hasDied, newOwner } from '../../catalog/sync/owner.js';
import { type Caller, PINAX_ITSELF } from '../../model/caller.js';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import { exactJson, isExactNumber, mapScalars, parseExactJson } from '../../model/formats/exact-json.js';
import { resultText } from '../../model/formats/tool-result.js';
import { DEFAULT_WORKSPACE, TOOL_RECORDS, type ToolPolicy, type ToolResult } from '../../model/tool.js';
import { isRecord } from '../../support/records.js';
import { shorten } from '../../support/wording.js';
import type { ToolCall } from './tools.js';

const MAX_RUNNING = 32;
const LEASE_MS = 30_000;
/** How soon another process's request, or its death, is noticed. */
const POLL_MS = 250;
/** How long a request is left for a server that has its source configured. */
const FOR_OTHERS_MS = 30_000;
/** Whoever asked has long stopped waiting, and would not expect the tool to run now. */
const EXPIRY_MS = 600_000;

const CUT_OFF = new PinaxError(
  'cancelled',
  'The server stopped during the call. The tool may or may not have run, and was not repeated.',
);
const EXPIRED = new PinaxError(
  'timeout',
  `No server took the request within ${EXPIRY_MS / 60_000} minutes. The tool did not run.`,
);

export interface RequestHost {
  /** Nothing, unless this process has such a source of tools. */
  policyOf(source: string): ToolPolicy | undefined;
  call(call: ToolCall, caller: Caller, signal: AbortSignal): Promise<ToolResult>;
  warn(message: string): void;
}

/** Gives each `tool.request.v1` one response. A request is claimed once and for good, so no tool runs twice for it. */
export class ToolRequests {
  private readonly owner = newOwner();
  private readonly reader: BreadcrumbReader;
  private readonly running = new Map<string, Promise<void>>();
  private isClosed = false;
  private readonly cutOff = new AbortController();
  private readonly timer = setInterval(() => this.wake(), POLL_MS);
  private stepping: Promise<void> = Promise.resolve();
  private isDue = false;
  private hasWarned = false;
  private renewedAt = 0;

  constructor(
    private readonly store: Store,
    private readonly host: RequestHost,
  ) {
    this.reader = store.reader([]);
    setMaxListeners(MAX_RUNNING, this.cutOff.signal);
  }

  wake(): void {
    if (this.isDue) return;
    this.isDue = true;
    this.stepping = this.stepping
      .then(() => this.step())
      .then(() => {
        this.hasWarned = false;
      }, this.warn);
  }

  /** What still runs after the grace is cancelled and answered. What waits is left for the next server. */
  async close(graceMs: number): Promise<void> {
    clearInterval(this.timer);
    this.isClosed = true;
    const deadline = setTimeout(() => this.cutOff.abort(), graceMs);
    await this.stepping;
    await Promise.all(this.running.values());
    clearTimeout(deadline);
  }

  private async step(): Promise<void> {
    this.isDue = false;
    if (this.isClosed) return;
    const open = (await this.reader.openRequests()).filter(({ id }) => !this.running.has(id));
    const ready: OpenRequest[] = [];
    for (const request of open) {
      const age = Date.now() - request.createdAt;
      if (request.owner !== undefined) {
        if (this.isAbandoned(request)) await this.answer(request, () => Promise.reject(CUT_OFF));
      } else if (age > EXPIRY_MS) await this.answer(request, () => Promise.reject(EXPIRED));
      else if (this.host.policyOf(request.source) || !request.isKnown || age > FOR_OTHERS_MS) ready.push(request);
    }
    await this.start(ready.slice(0, MAX_RUNNING - this.running.size));
  }

  /** One of our own that no longer runs is one whose response the store would not take. */
  private isAbandoned({ owner = '', leaseUntil = 0 }: OpenRequest): boolean {
    return owner === this.owner || leaseUntil < Date.now() || hasDied(owner);
  }

  private async start(requests: OpenRequest[]): Promise<void> {
    const mustRenew = this.running.size > 0 && Date.now() - this.renewedAt > LEASE_MS / 3;
    if (requests.length === 0 && !mustRenew) return;
    this.renewedAt = Date.now();
    const claimed = await this.store.writer.claimRequests(
      requests.map(({ id }) => id),
      this.owner,
      LEASE_MS,
    );
    for (const request of requests.filter(({ id }) => claimed.includes(id))) {
      const run = this.answer({ ...request, owner: this.owner }, (payload) => this.call(request, payload));
      const ended = (): void => {
        this.running.delete(request.id);
        this.wake();
      };
      this.running.set(request.id, run.catch(this.warn).finally(ended));
    }
  }

  private async call(
    { source }: OpenRequest,
    { tool, input, workspaces, caller }: RequestPayload,
  ): Promise<ToolResult> {
    const given = input ?? {};
    if (typeof tool !== 'string')
      throw new PinaxError('invalid_input', "`tool` must be a tool's name from the catalog.");
    if (!isRecord(given) || isExactNumber(given)) throw new PinaxError('invalid_input', '`input` must be an object.');
    const home = this.host.policyOf(source)?.workspace;
    if (home && workspaces && !workspaces.includes(home))
      throw new PinaxError('not_found', `There is no tool "${tool}" in ${workspaces.join(' or ')}.`);
    const result = await this.host.call({ path: tool, input: given }, caller, this.cutOff.signal);
    // A server that refuses a key often repeats it, and a response is stored.
    const mask = result.isError && this.host.policyOf(source)?.withoutSecrets;
    return mask ? mapScalars(result, (value) => (typeof value === 'string' ? mask(value) : value)) : result;
  }

  private async answer(request: OpenRequest, work: (payload: RequestPayload) => Promise<ToolResult>): Promise<void> {
    const written = await this.reader.requestPayload(request.id);
    if (written === undefined) return;
    const payload = parseExactJson(written) as RequestPayload;
    const started = performance.now();
    const outcome = await work(payload).then(outcomeOfResult, outcomeOfError);
    const tool = typeof payload.tool === 'string' ? payload.tool : null;
    const response: NewBreadcrumb = {
      id: randomUUID(),
      by: PINAX_ITSELF,
      title: shorten(`Response from ${tool ?? 'no tool'}`, 300),
      tags: [
        'tool:response',
        ...(payload.workspaces ?? [this.host.policyOf(request.source)?.workspace ?? DEFAULT_WORKSPACE]),
        `request:${payload.requestId}`,
      ],
      schemaName: TOOL_RECORDS.response,
      extras: '{}',
      context: exactJson({
        request_id: payload.requestId,
        tool,
        ...outcome,
        execution_time_ms: Math.round(performance.now() - started),
      }),
    };
    await this.keep(request, response);
  }

  /** The tool won't run again, so its result waits out a store that is away. */
  private async keep({ id, owner }: OpenRequest, response: NewBreadcrumb): Promise<void> {
    const deadline = Date.now() + EXPIRY_MS;
    for (;;) {
      try {
        return await this.store.writer.answerRequest(id, owner, response);
      } catch (error) {
        if (codeOf(error) !== 'store_unavailable' || this.cutOff.signal.aborted || Date.now() > deadline) throw error;
        this.warn(error);
        await sleep(POLL_MS);
      }
    }
  }

  /** Once for each time that the store is away. */
  private readonly warn = (error: unknown): void => {
    if (!this.hasWarned) this.host.warn(`Tool requests have to wait. ${messageOf(error)}`);
    this.hasWarned = true;
  };
}

function outcomeOfResult(output: ToolResult): object {
  return output.isError
    ? { status: 'error', error: resultText(output) || 'The tool failed.', error_code: 'tool_failed', output }
    : { status: 'success', output };
}

function outcomeOfError(error: unknown): object {
  const { code, hint } = error instanceof PinaxError ? error : { code: 'tool_failed', hint: undefined };
  return { status: 'error', error: [messageOf(error), hint].filter(Boolean).join(' '), error_code: code };
}
