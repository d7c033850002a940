import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import envPaths from 'env-paths';
import { PinaxError } from '../../model/errors.js';
import { listed } from '../../support/wording.js';
import { request } from './request.js';

const DOWNLOAD_MS = 30 * 60_000;
/** In order of preference. The quantized weights are a quarter of the size. */
const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'];

export interface ModelFiles {
  tokenizer: string;
  tokenizerConfig: string;
  weights: string;
}

/** Finds a model's files. A model that is named as on Hugging Face is downloaded once, into the user's cache folder. */
export async function modelFiles(model: string, signal: AbortSignal): Promise<ModelFiles> {
  const isFolder = isAbsolute(model);
  if (!isFolder && !/^\w[\w.-]*\/\w[\w.-]*$/.test(model))
    throw new PinaxError('no_model', `"${model}" is neither a name such as owner/model nor a folder such as ./model.`);
  const folder = isFolder ? model : join(envPaths('pinax', { suffix: '' }).cache, 'models', model);

  async function firstAvailable(names: string[]): Promise<string> {
    const present = names.find((name) => existsSync(join(folder, name)));
    if (present) return join(folder, present);
    for (const name of isFolder ? [] : names)
      if (await download(model, name, join(folder, name), signal)) return join(folder, name);
    throw new PinaxError('no_model', `${model} has ${names.length > 1 ? 'none of' : 'no'} ${listed(names)}.`);
  }
  return {
    tokenizer: await firstAvailable(['tokenizer.json']),
    tokenizerConfig: await firstAvailable(['tokenizer_config.json']),
    weights: await firstAvailable(WEIGHTS),
  };
}

/** Returns false if the model has no such file. */
async function download(model: string, name: string, file: string, signal: AbortSignal): Promise<boolean> {
  const hub = process.env.HF_ENDPOINT?.replace(/\/+$/, '') || 'https://huggingface.co';
  const partial = `${file}.${randomUUID()}`;
  try {
    return await request(hub, { signal, timeoutMs: DOWNLOAD_MS }, async (limited) => {
      const response = await fetch(`${hub}/${model}/resolve/main/${name}`, { signal: limited });
      if (response.status === 404) return false;
      if (!response.ok || !response.body)
        throw new PinaxError('no_model', `${hub} answered ${response.status} for the model ${model}. Check its name.`);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(partial, response.body);
      await rename(partial, file);
      return true;
    });
  } finally {
    await rm(partial, { force: true });
  }
}
