import { Anthropic, type ClientOptions } from '@anthropic-ai/sdk';
import { keyOptions, SDK_OPTIONS, withoutVariables } from './sdk-options.js';

/** A client for Anthropic or a compatible server. It takes nothing from the environment. */
export function anthropicClient(baseUrl: string, key: string | undefined): Anthropic {
  const options: ClientOptions = {
    ...SDK_OPTIONS,
    ...keyOptions(key),
    // The SDK adds `/v1` itself.
    baseURL: baseUrl.replace(/\/v1\/*$/, ''),
    // The caller measures silence, against `timeout_secs`.
    streamIdleTimeout: null,
    openTelemetry: { traces: false, propagation: false },
  };
  return withoutVariables('ANTHROPIC_', () => new Anthropic(options));
}
