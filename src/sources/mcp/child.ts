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
const STDERR_KEPT = 16_384;
const WAIT_MS = { afterInput: 300, afterSignal: 1500, forPipes: 200 };
/** Its input ends when Pinax does, even by SIGKILL, which no handler of our own would see. */
const WATCHDOG = 'read -r _; kill -TERM "-$0" && sleep 2 && kill -KILL "-$0"';
const HAS_GROUPS = process.platform !== 'win32';

/** Talks to a program in a process group of its own. The SDK's transport would end only a wrapper such as `npx`. */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why it ended, unless we ended it. */
  cause?: string;
  /** The end of what it wrote there. By this and `pid`, the client tells that a transport is stdio. */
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
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    this.child = child;
    this.pid = child.pid;
    if (HAS_GROUPS && child.pid) {
      this.watchdog = spawn('/bin/sh', ['-c', WATCHDOG, String(child.pid)], {
        stdio: ['pipe', 'ignore', 'ignore'],
        detached: true,
        env: { PATH: '/usr/bin:/bin' },
      }).on('error', () => {});
    }
    const buffer = new LineBuffer(MAX_MESSAGE_MIB * 2 ** 20);
    child.stdout?.on('data', (chunk) => this.receive(buffer, chunk));
    child.stderr?.setEncoding('utf8').on('data', (text) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT);
    });
    // Its exit tells more than a broken pipe does.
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
      // A log line.
    }
  }

  private async stop(): Promise<void> {
    const { child } = this;
    if (!child?.pid) return;
    const drained = once(child, 'close').catch(() => {});
    child.stdin?.end();
    if (!(await this.isGone(WAIT_MS.afterInput))) this.signal('SIGTERM');
    if (!(await this.isGone(WAIT_MS.afterSignal))) this.signal('SIGKILL');
    this.watchdog?.kill('SIGKILL');
    await Promise.race([drained, sleep(WAIT_MS.forPipes, undefined, { ref: false })]);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
  }

  private async isGone(withinMs: number): Promise<boolean> {
    const deadline = Date.now() + withinMs;
    while (this.signal(0)) {
      if (Date.now() > deadline) return false;
      await sleep(10);
    }
    return true;
  }

  /** Returns whether anything was there to get it. */
  private signal(name: NodeJS.Signals | 0): boolean {
    const { pid = Number.NaN } = this;
    if (!HAS_GROUPS && name !== 0) return spawn.sync('taskkill', ['/pid', String(pid), '/t', '/f']).status === 0;
    try {
      return process.kill(HAS_GROUPS ? -pid : pid, name);
    } catch {
      return false;
    }
  }
}
