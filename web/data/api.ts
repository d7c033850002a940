import {
  type InfiniteData,
  keepPreviousData,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { Remote } from '../../src/interfaces/http/remote.js';
import type { Progress } from '../../src/model/tool.js';
import type { InputOf, OperationName, ResultOf } from '../../src/operations/registry.js';

export type { ResultOf };

const TOKEN = 'pinax-token';

export const token = sessionStorage.getItem(TOKEN) ?? undefined;
export const server = new Remote(new URL('.', location.href).href, token);

// Events tell when an answer is out of date. A server on this machine answers without a network too.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

/** It is kept until the tab closes. Reloading drops all that was seen with the former one. */
export function switchToken(next?: string): void {
  if (next) sessionStorage.setItem(TOKEN, next);
  else sessionStorage.removeItem(TOKEN);
  location.reload();
}

export function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<ResultOf<Name>> {
  return server.perform(name, input, { signal }) as Promise<ResultOf<Name>>;
}

export function cachedCall<Name extends OperationName>(name: Name, input: InputOf<Name>): Promise<ResultOf<Name>> {
  return queryClient.fetchQuery({ queryKey: [name, input], queryFn: () => call(name, input) });
}

/** While a new input is answered, the answer to the last one stays. */
export function useOperation<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
): UseQueryResult<ResultOf<Name>> {
  return useQuery<ResultOf<Name>>({
    queryKey: [name, input],
    queryFn: ({ signal }) => call(name, input, signal),
    placeholderData: keepPreviousData,
  });
}

type Listing = 'browse' | 'search' | 'validate' | 'get_changes' | 'get_backlinks';

export function usePages<Name extends Listing>(
  name: Name,
  input: InputOf<Name>,
): UseInfiniteQueryResult<InfiniteData<ResultOf<Name>>> {
  return useInfiniteQuery({
    queryKey: [name, 'pages', input],
    queryFn: ({ pageParam, signal }) => call(name, { ...input, cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: ResultOf<Listing>) => page.next_cursor,
    placeholderData: keepPreviousData,
  }) as UseInfiniteQueryResult<InfiniteData<ResultOf<Name>>>;
}

export type Action<Name extends OperationName> = UseMutationResult<ResultOf<Name>, Error, InputOf<Name>> & {
  progress: Progress[];
  cancel(): void;
};

/** An operation that runs only when a person asks for it. Leaving the view cancels it. */
export function useAction<Name extends OperationName>(name: Name): Action<Name> {
  const running = useRef<AbortController>(undefined);
  const [progress, setProgress] = useState<Progress[]>([]);
  useEffect(() => () => running.current?.abort(), []);
  const mutation = useMutation({
    mutationFn(input: InputOf<Name>) {
      running.current?.abort();
      running.current = new AbortController();
      setProgress([]);
      const onProgress = (step: Progress): void => setProgress((steps) => [...steps, step]);
      return server.perform(name, input, { signal: running.current.signal, onProgress }) as Promise<ResultOf<Name>>;
    },
  });
  return { ...mutation, progress, cancel: () => running.current?.abort(new Error('you stopped it.')) };
}

const lastDone = new Map<OperationName, unknown>();

/** Its result is still there after a look at another view, since it may have taken long to get. */
export function useKeptAction<Name extends 'ask' | 'run_query'>(name: Name): Action<Name> {
  const action = useAction(name);
  useEffect(() => {
    if (!action.isIdle) lastDone.set(name, action.isSuccess ? action : undefined);
  });
  const kept = lastDone.get(name) as Action<Name> | undefined;
  return action.isIdle && kept ? { ...kept, mutate: action.mutate } : action;
}
