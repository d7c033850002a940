import { SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { codeOf, messageOf } from '../../core/errors.js';
import { masking } from '../../text/masking.js';
import { oneLine, shorten } from '../../text/wording.js';
import type { ChildTransport } from './child.js';
import type { McpSettings } from './settings.js';

const MAX_CAUSE_CHARS = 400;

export function isTimeout(error: unknown): boolean {
  return codeOf(error) === SdkErrorCode.RequestTimeout;
}

/** Puts a server's faults into words, without the secrets that it may have repeated. */
export class Faults {
  readonly hidden: (text: string) => string;

  constructor(
    private readonly settings: McpSettings,
    variables: string[],
  ) {
    this.hidden = masking([...variables, ...Object.values(settings.headers), settings.password ?? '']);
  }

  cause(error: unknown, child?: ChildTransport): string {
    const cause = shorten(oneLine(this.hidden(child?.cause ?? this.explained(error))), MAX_CAUSE_CHARS).replace(
      /\.$/,
      '',
    );
    const said = this.lastWords(child?.stderr ?? '');
    return `${cause}.${said && ` It wrote: ${said}`}`;
  }

  private explained(error: unknown): string {
    if (isTimeout(error)) return `it did not answer within ${this.settings.connect_timeout_secs} s`;
    if (error instanceof SdkHttpError) {
      const wantsLogin = error.status === 401 || error.status === 403;
      return `it answered with HTTP status ${error.status}${wantsLogin ? '. Give it a token in `headers`' : ''}`;
    }
    if (codeOf(error) === 'ECONNREFUSED') return 'the connection was refused';
    return error instanceof Error && error.cause ? this.explained(error.cause) : messageOf(error) || codeOf(error);
  }

  /** A stack trace ends with its least telling lines. */
  private lastWords(stderr: string): string {
    const lines = this.hidden(stderr)
      .split('\n')
      .filter((line) => /^\S/.test(line));
    const telling = lines.findLast((line) => /error|exception|fatal/i.test(line) && !/complete log/.test(line));
    return shorten(oneLine(telling ?? lines.at(-1) ?? ''), MAX_CAUSE_CHARS);
  }
}

/** A server that was restarted refuses the session before it looks at the call: with 404 by the specification, or often 400. */
export function isSessionRefused(error: unknown): boolean {
  return error instanceof SdkHttpError && [400, 404].includes(error.status);
}
