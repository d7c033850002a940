import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { deserializeMessage, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { codeOf, messageOf } from '../../model/errors.js';
import { decodeMessage, encodeMessage } from '../../model/formats/exact-messages.js';
import { LineBuffer } from '../../support/line-buffer.js';
import type { McpSettings } from './settings.js';

const MAX_MESSAGE_MIB = 32;
const STDERR_TAIL_CHARS = 16_384;
const WAIT_MS = { afterInput: 300, afterSignal: 1500, forPipes: 200 };
/**
 * A shell script that kills the server's process group when its own input closes. That happens whenever Pinax exits,
 * even on SIGKILL, which no handler in Pinax could catch.
 */
const WATCHDOG = 'read -r _; kill -TERM "-$0" && sleep 2 && kill -KILL "-$0"';
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/**
 * A stdio transport that runs the server in its own process group, so that closing stops all of its processes. The
 * SDK's transport would stop only a wrapper such as `npx`.
 */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the process ended, unless we stopped it. */
  cause?: string;
  /** The tail of the process's standard error. The SDK recognizes a stdio transport by this property and `pid`. */
  stderr = '';
  pid?: number;
  private child?: ChildProcess;
  private watchdog?: ChildProcess;
  private closing?: Promise<void>;

  constructor(private readonly settings: McpSettings) {}

  async start(): Promise<void> {
    const { command = '', args, env, cwd } = this.settings;
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      detached: HAS_PROCESS_GROUPS,
      windowsHide: true,
    });
    this.child = child;
    this.pid = child.pid;
    if (HAS_PROCESS_GROUPS && child.pid) {
      this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(child.pid)], {
        stdio: ['pipe', 'ignore', 'ignore'],
        detached: true,
        env: { PATH: '/usr/bin:/bin' },
      }).on('error', () => {});
    }
    const buffer = new LineBuffer(MAX_MESSAGE_MIB * 2 ** 20);
    child.stdout?.on('data', (chunk) => this.receive(buffer, chunk));
    child.stderr?.setEncoding('utf8').on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARS);
    });
    // Ignore a broken pipe. The exit status is the more useful error.
    child.stdin?.on('error', () => {});
    child.on('exit', (status, signal) =>
      this.end(signal ? `it was ended by ${signal}` : `it exited with status ${status}`),
    );
    child.on('error', (error) => {
      const missing = existsSync(cwd) ? `there is no program "${command}"` : `the folder ${cwd} does not exist`;
      this.end(codeOf(error) === 'ENOENT' ? missing : messageOf(error));
    });
    await once(child, 'spawn');
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin?.write(`${decodeMessage(JSON.stringify(message))}\n`);
  }

  close(): Promise<void> {
    this.closing ??= this.stop().then(() => this.onclose?.());
    return this.closing;
  }

  private end(cause: string): void {
    if (this.closing === undefined) this.cause = cause;
    void this.close();
  }

  private receive(buffer: LineBuffer, chunk: Buffer): void {
    try {
      for (const line of buffer.lines(chunk)) this.deliver(line);
    } catch {
      this.end(`it sent a message of over ${MAX_MESSAGE_MIB} MiB`);
    }
  }

  private deliver(line: string): void {
    try {
      this.onmessage?.(deserializeMessage(encodeMessage(line)));
    } catch {
      // Some servers log to standard output. Skip lines that are not messages.
    }
  }

  private async stop(): Promise<void> {
    const { child } = this;
    if (!child?.pid) return;
    const drained = once(child, 'close').catch(() => {});
    child.stdin?.end();
    if (!(await this.exitsWithin(WAIT_MS.afterInput))) this.signal('SIGTERM');
    if (!(await this.exitsWithin(WAIT_MS.afterSignal))) this.signal('SIGKILL');
    this.watchdog?.kill('SIGKILL');
    await Promise.race([drained, sleep(WAIT_MS.forPipes, undefined, { ref: false })]);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
  }

  private async exitsWithin(withinMs: number): Promise<boolean> {
    const deadline = Date.now() + withinMs;
    while (this.signal(0)) {
      if (Date.now() > deadline) return false;
      await sleep(10);
    }
    return true;
  }

  /** Signals the process group, and returns whether any process received the signal. Signal 0 only checks for that. */
  private signal(name: NodeJS.Signals | 0): boolean {
    const { pid = Number.NaN } = this;
    if (!HAS_PROCESS_GROUPS && name !== 0)
      return spawn.sync('taskkill', ['/pid', String(pid), '/t', '/f']).status === 0;
    try {
      return process.kill(HAS_PROCESS_GROUPS ? -pid : pid, name);
    } catch {
      return false;
    }
  }
}
