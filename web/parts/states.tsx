import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { Component, type ReactNode, Suspense } from 'react';
import { type ErrorCode, PinaxError } from '../../src/model/errors.js';

export function Loading(): ReactNode {
  return (
    <p className="muted loading" role="status">
      Loading…
    </p>
  );
}

export function hasCode(error: Error | null, ...codes: ErrorCode[]): boolean {
  return error instanceof PinaxError && codes.includes(error.code);
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  // Nothing has gone wrong when a token may not do a thing, or a person has stopped it.
  const isCalm = hasCode(error, 'forbidden', 'cancelled');
  return (
    error && (
      <p className={isCalm ? 'notice' : 'failure'} role={isCalm ? 'status' : 'alert'}>
        {error.message} {error instanceof PinaxError && error.hint}
      </p>
    )
  );
}

export function Notice({ children }: { children?: ReactNode }): ReactNode {
  return children && <p className="notice">{children}</p>;
}

interface LoadedProps<Data> {
  query: { data?: Data; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** What was read last stays while the server can't be reached, since the banner says so. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  const isPassing = hasCode(error, 'source_unavailable', 'store_unavailable', 'busy');
  if (data !== undefined && (!error || isPassing)) return children(data);
  if (!error) return <Loading />;
  if (hasCode(error, 'forbidden', 'not_found', 'ambiguous', 'invalid_input')) return <Failure error={error} />;
  return (
    <>
      <Failure error={error} />
      <button type="button" onClick={() => refetch()}>
        Try again
      </button>
    </>
  );
}

export function More({ query }: { query: UseInfiniteQueryResult<unknown> }): ReactNode {
  return (
    query.hasNextPage && (
      <button type="button" className="more" onClick={() => void query.fetchNextPage()}>
        {query.isFetchingNextPage ? 'Loading…' : 'Show more'}
      </button>
    )
  );
}

/** For a part whose code comes on first use. If it can't be fetched or drawn, the rest of the page goes on. */
export class OnDemand extends Component<{ children: ReactNode; otherwise?: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasFailed) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return this.props.otherwise ?? <Failure error={new Error('This part could not be shown. Reload the page.')} />;
  }
}
