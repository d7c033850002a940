import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BreadcrumbReader, NewBreadcrumb, OpenRequest } from '../../adapters/store/breadcrumbs.js';
import type { Store } from '../../adapters/store/store.js';
import type { RequestPayload } from '../../catalog/breadcrumbs/tool-records.js';
import { hasDied, newOwner } from '../../catalog/sync/owner.js';
import { type Caller, SYSTEM_AUTHOR } from '../../model/caller.js';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import { exactJson, isExactNumber, mapScalars, parseExactJson } from '../../model/formats/exact-json.js';
import { resultText } from '../../model/formats/tool-result.js';
import { DEFAULT_WORKSPACE, TOOL_RECORDS, type ToolPolicy, type ToolResult } from '../../model/tool.js';
import { isRecord } from '../../support/records.js';
import { shorten } from '../../support/wording.js';
import type { ToolCall } from './tools.js';

const MAX_RUNNING = 32;
const LEASE_MS = 30_000;
/** How often to look for requests that another process has written or abandoned. */
const POLL_MS = 250;
/** How long a request for a source that this process lacks is left for a server that has the source. */
const LEAVE_TO_OTHERS_MS = 30_000;
/** An older request is not run. Its sender has stopped waiting, and would not expect the tool to run now. */
const EXPIRY_MS = 600_000;

const INTERRUPTED = new PinaxError(
  'cancelled',
  'The server stopped during the call. The tool may or may not have run, and was not repeated.',
);
const EXPIRED = new PinaxError(
  'timeout',
  `No server took the request within ${EXPIRY_MS / 60_000} minutes. The tool did not run.`,
);

export interface RequestHost {
  /** Returns undefined unless this process has a tool source of that name. */
  policyOf(source: string): ToolPolicy | undefined;
  call(call: ToolCall, caller: Caller, signal: AbortSignal): Promise<ToolResult>;
  warn(message: string): void;
}

/**
 * Answers each `tool.request.v1` breadcrumb with exactly one response. A request is never claimed a second time, so its
 * tool never runs twice.
 */
export class ToolRequests {
  private readonly owner = newOwner();
  private readonly reader: BreadcrumbReader;
  private readonly running = new Map<string, Promise<void>>();
  private isClosed = false;
  private readonly shutdown = new AbortController();
  private readonly timer = setInterval(() => this.wake(), POLL_MS);
  private polling: Promise<void> = Promise.resolve();
  private isDue = false;
  private hasWarned = false;
  private renewedAt = 0;

  constructor(
    private readonly store: Store,
    private readonly host: RequestHost,
  ) {
    this.reader = store.reader([]);
    setMaxListeners(MAX_RUNNING, this.shutdown.signal);
  }

  /** Schedules a check for open requests, unless one is already waiting. */
  wake(): void {
    if (this.isDue) return;
    this.isDue = true;
    this.polling = this.polling
      .then(() => this.poll())
      .then(() => {
        this.hasWarned = false;
      }, this.warn);
  }

  /**
   * Calls that outlast the grace period are cancelled and get an error response. Unclaimed requests are left for the
   * next server.
   */
  async close(graceMs: number): Promise<void> {
    clearInterval(this.timer);
    this.isClosed = true;
    const deadline = setTimeout(() => this.shutdown.abort(), graceMs);
    await this.polling;
    await Promise.all(this.running.values());
    clearTimeout(deadline);
  }

  private async poll(): Promise<void> {
    this.isDue = false;
    if (this.isClosed) return;
    const open = (await this.reader.openRequests()).filter(({ id }) => !this.running.has(id));
    const ready: OpenRequest[] = [];
    for (const request of open) {
      const age = Date.now() - request.createdAt;
      if (request.owner !== undefined) {
        if (this.isAbandoned(request)) await this.answer(request, () => Promise.reject(INTERRUPTED));
      } else if (age > EXPIRY_MS) {
        await this.answer(request, () => Promise.reject(EXPIRED));
      } else if (this.host.policyOf(request.source) || !request.isKnown || age > LEAVE_TO_OTHERS_MS) {
        ready.push(request);
      }
    }
    await this.start(ready.slice(0, MAX_RUNNING - this.running.size));
  }

  /** A request that this process owns but no longer runs is abandoned too: its response could not be stored. */
  private isAbandoned({ owner = '', leaseUntil = 0 }: OpenRequest): boolean {
    return owner === this.owner || leaseUntil < Date.now() || hasDied(owner);
  }

  /** Claims and runs the requests. Claiming also renews the leases of those already running. */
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
    const workspace = this.host.policyOf(source)?.workspace;
    if (workspace && workspaces && !workspaces.includes(workspace))
      throw new PinaxError('not_found', `There is no tool "${tool}" in ${workspaces.join(' or ')}.`);
    const result = await this.host.call({ path: tool, input: given }, caller, this.shutdown.signal);
    // A server often repeats a rejected key in its error. Responses are stored, so mask any secrets.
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
      by: SYSTEM_AUTHOR,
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
    await this.saveResponse(request, response);
  }

  /** The tool won't run again, so keep retrying while the store is unavailable. */
  private async saveResponse({ id, owner }: OpenRequest, response: NewBreadcrumb): Promise<void> {
    const deadline = Date.now() + EXPIRY_MS;
    for (;;) {
      try {
        return await this.store.writer.answerRequest(id, owner, response);
      } catch (error) {
        if (codeOf(error) !== 'store_unavailable' || this.shutdown.signal.aborted || Date.now() > deadline) throw error;
        this.warn(error);
        await sleep(POLL_MS);
      }
    }
  }

  /** Warns once for each outage of the store. */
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
