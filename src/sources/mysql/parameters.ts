import {
  ADDRESS_PARAMETERS,
  ANY_VALUE,
  type KnownParameters,
  parameterNamed,
  refuseUnknown,
} from '../../adapters/servers/url-parameters.js';

const UTF8 = /^utf-?8(?:mb4)?$/i;

/** The `mysql` client's names, and those of JDBC and other drivers for the same things. */
const KNOWN: KnownParameters = {
  ...ADDRESS_PARAMETERS,
  'ssl-mode': ANY_VALUE,
  sslMode: ANY_VALUE,
  'ssl-ca': ANY_VALUE,
  'ssl-cert': ANY_VALUE,
  'ssl-key': ANY_VALUE,
  socket: ANY_VALUE,
  socketPath: ANY_VALUE,
  connect_timeout: /^[1-9]\d{0,2}$/,
  // These values ask for what Pinax does anyway.
  charset: UTF8,
  characterEncoding: UTF8,
  useUnicode: /^true$/,
};

export interface UrlParameters {
  sslMode?: string;
  socket?: string;
  connectTimeoutSecs?: number;
}

export function readParameters(parameters: URLSearchParams): UrlParameters {
  refuseUnknown(parameters, KNOWN);
  return {
    sslMode: parameterNamed(parameters, ['ssl-mode', 'sslMode']),
    socket: parameterNamed(parameters, ['socket', 'socketPath']),
    connectTimeoutSecs: Number(parameters.get('connect_timeout')) || undefined,
  };
}
