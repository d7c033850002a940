import { type Failure, PinaxError } from '../../../model/errors.js';
import { blockingWriter, type Transactions, type Writer } from './blocking-writer.js';

export interface WriterCall {
  file: string;
  name: keyof Transactions;
  args: unknown[];
}

/**
 * A failure is returned as data, because a thrown error would lose its class and code on the way to the main thread.
 */
export type WriterReply = { result: unknown } | { failure: Failure };

let writer: Writer | undefined;

export default async function call({ file, name, args }: WriterCall): Promise<WriterReply> {
  try {
    writer ??= blockingWriter(file);
    return { result: await writer.call(name, args) };
  } catch (error) {
    if (error instanceof PinaxError) return { failure: error.toJSON() };
    throw error;
  }
}
