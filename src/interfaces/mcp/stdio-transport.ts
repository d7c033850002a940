import { Transform, Writable } from 'node:stream';
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { decodeMessage, encodeMessage } from '../../model/formats/exact-messages.js';
import { LineBuffer } from '../../support/line-buffer.js';

/** The SDK's stdio transport, extended so that long numbers in tool calls keep all their digits. */
export class ExactStdioTransport extends StdioServerTransport {
  private readonly input: Transform;

  constructor() {
    const input = encodingStream();
    // `encodingStream` enforces the size limit on the original message, because encoding makes a message longer.
    super(input, decodingStream(), { maxBufferSize: Number.POSITIVE_INFINITY });
    this.input = input;
  }

  override async start(): Promise<void> {
    await super.start();
    process.stdin.on('error', (error) => this.input.destroy(error)).pipe(this.input);
  }

  override close(): Promise<void> {
    // Input that still flows would keep the process alive.
    process.stdin.unpipe(this.input).pause();
    return super.close();
  }
}

function encodingStream(): Transform {
  const buffer = new LineBuffer(STDIO_DEFAULT_MAX_BUFFER_SIZE);
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      try {
        for (const line of buffer.lines(chunk)) this.push(`${encodeMessage(line)}\n`);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
}

/** The SDK writes one whole message at a time. */
function decodingStream(): Writable {
  return new Writable({
    decodeStrings: false,
    write(line: string, _encoding, done) {
      process.stdout.write(`${decodeMessage(line.trimEnd())}\n`);
      done();
    },
  });
}
