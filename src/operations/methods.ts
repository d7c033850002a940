import { type InputOf, OPERATION_LIST, type OperationName, type ResultOf } from './registry.js';

type CamelCase<Name extends string> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name;

/** Each operation as a method, which rejects with a `PinaxError` if it fails. */
export type Methods<Options> = {
  [Name in OperationName as CamelCase<Name>]: Record<never, never> extends InputOf<Name>
    ? (input?: InputOf<Name>, options?: Options) => Promise<ResultOf<Name>>
    : (input: InputOf<Name>, options?: Options) => Promise<ResultOf<Name>>;
};

export function methodsFor<Options>(
  run: (name: OperationName, input: unknown, options?: Options) => Promise<unknown>,
): Methods<Options> {
  const methods = OPERATION_LIST.map(([name]) => [
    name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    (input: unknown, options?: Options) => run(name, input, options),
  ]);
  return Object.fromEntries(methods);
}
