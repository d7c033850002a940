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
  // A missing permission or a cancellation is not a malfunction, so it is shown as a notice.
  const isExpected = hasCode(error, 'forbidden', 'cancelled');
  return (
    error && (
      <p className={isExpected ? 'notice' : 'failure'} role={isExpected ? 'status' : 'alert'}>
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

/**
 * Shows a query's data, or its loading or error state. Old data stays on screen while the server is unreachable,
 * because the banner already reports that.
 */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  const isTransient = hasCode(error, 'source_unavailable', 'store_unavailable', 'busy');
  if (data !== undefined && (!error || isTransient)) return children(data);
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

export function ShowMore({ query }: { query: UseInfiniteQueryResult<unknown> }): ReactNode {
  return (
    query.hasNextPage && (
      <button type="button" className="more" onClick={() => void query.fetchNextPage()}>
        {query.isFetchingNextPage ? 'Loading…' : 'Show more'}
      </button>
    )
  );
}

/** Wraps a lazily loaded component. If the component fails to load or render, the rest of the page keeps working. */
export class LazyBoundary extends Component<
  { children: ReactNode; errorFallback?: ReactNode },
  { hasFailed: boolean }
> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasFailed) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return this.props.errorFallback ?? <Failure error={new Error('This part could not be shown. Reload the page.')} />;
  }
}
