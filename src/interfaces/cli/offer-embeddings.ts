import { missingRuntimeMessage } from '../../adapters/llm/onnx-runtime.js';
import { editFile, mapAt, readDocument } from '../../app/config/edit-file.js';
import { wantsEmbeddings } from './questions.js';

/** Asks whether to turn on the local embedding model, unless there is one. If the runtime is missing, the scan says how to install it. */
export async function offerEmbeddings(file: string): Promise<void> {
  if (readDocument(file).toJS().models?.embeddings) return;
  if (!(await wantsEmbeddings(missingRuntimeMessage() !== undefined))) return;
  editFile(file, (document) =>
    mapAt(document, 'models').set('embeddings', document.createNode({ provider: 'local' }, { flow: true })),
  );
}
