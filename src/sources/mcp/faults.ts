import { INVALID_PARAMS, ProtocolError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { codeOf, messageOf, PinaxError } from '../../model/errors.js';
import { masking } from '../../support/masking.js';
import { oneLine, shorten } from '../../support/wording.js';
import type { Connection } from './connection.js';
import type { McpSettings } from './settings.js';

const MAX_CAUSE_CHARS = 400;

export function isTimeout(error: unknown): boolean {
  return codeOf(error) === SdkErrorCode.RequestTimeout;
}

/** The server is there, and has refused a call or returned what is no result. */
export function isAnswer(error: unknown): boolean {
  return error instanceof ProtocolError || codeOf(error) === SdkErrorCode.InvalidResult;
}

/** Puts a server's faults into words, without the secrets that it may have repeated. */
export class Faults {
  private readonly hidden: (text: string) => string;

  constructor(
    private readonly name: string,
    private readonly settings: McpSettings,
    variables: string[],
  ) {
    this.hidden = masking([...variables, ...Object.values(settings.headers), settings.password ?? '']);
  }

  timedOut(): PinaxError {
    return new PinaxError(
      'timeout',
      `The tool was cancelled after ${this.settings.timeout_secs} s. It may have done part of its work.`,
      `To allow more, raise \`timeout_secs\` of ${this.name}.`,
    );
  }

  answered(error: unknown): PinaxError {
    const code = codeOf(error) === String(INVALID_PARAMS) ? 'invalid_input' : 'tool_failed';
    return new PinaxError(code, `${this.name} answered: ${this.hidden(messageOf(error))}`);
  }

  unavailable(error: unknown, { child }: Connection, hint?: string): PinaxError {
    const cause = shorten(oneLine(this.hidden(child?.cause ?? this.explained(error))), MAX_CAUSE_CHARS).replace(
      /\.$/,
      '',
    );
    const said = this.lastWords(child?.stderr ?? '');
    const message = `The server ${this.name} is unavailable: ${cause}.${said && ` It wrote: ${said}`}`;
    return new PinaxError('source_unavailable', message, hint);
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
