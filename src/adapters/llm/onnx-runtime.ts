import { installHint } from '../native-modules.js';

/** Says how to install the ONNX runtime, if it is missing. It is an optional peer dependency, because it takes 150 MB. */
export function missingRuntimeMessage(): string | undefined {
  try {
    import.meta.resolve('onnxruntime-web');
    return undefined;
  } catch {
    // The command is part of the message, because the notices of search and status show no hints.
    return `Local embeddings need the ONNX runtime, which is not installed. ${installHint('onnxruntime-web@1')}`;
  }
}
