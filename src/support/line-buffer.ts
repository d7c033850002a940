const NEWLINE = 0x0a;

/** Cuts a stream of bytes into lines. Unlike `readline`, it bounds their length. */
export class LineBuffer {
  private pending: Buffer[] = [];
  private pendingBytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** Yields the lines that this chunk completes. Throws a `RangeError` if a line is too long. */
  *lines(chunk: Buffer): Generator<string> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.append(chunk.subarray(start, end));
      start = end + 1;
      yield Buffer.concat(this.take()).toString();
    }
    if (start < chunk.length) this.append(chunk.subarray(start));
  }

  private append(bytes: Buffer): void {
    this.pending.push(bytes);
    this.pendingBytes += bytes.length;
    if (this.pendingBytes <= this.maxBytes) return;
    this.take();
    throw new RangeError(`A line is longer than ${this.maxBytes} bytes.`);
  }

  private take(): Buffer[] {
    const { pending } = this;
    this.pending = [];
    this.pendingBytes = 0;
    return pending;
  }
}
