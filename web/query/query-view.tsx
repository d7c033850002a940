import { type ReactNode, useState } from 'react';
import { type ResultOf, useAction, useOperation } from '../data/api.js';
import { hrefTo, replaceRoute } from '../data/route.js';
import { Code } from '../parts/bits.js';
import { Failure, Loaded, Notice } from '../parts/states.js';
import { Editor } from './editor.js';
import { Rows } from './rows.js';

const ROW_LIMITS = [200, 1000, 10_000];

export default function QueryView({ params }: { params: URLSearchParams }): ReactNode {
  return (
    <>
      <h1>Query</h1>
      <Loaded query={useOperation('get_catalog_status', {})}>
        {({ sources }) => {
          const databases = sources.filter(({ dialect }) => dialect && dialect !== 'mongodb');
          if (databases.length > 0) return <Querying databases={databases} params={params} />;
          return (
            <>
              <p>No source can be queried with SQL. Add a database beside the server:</p>
              <Code>pinax add postgres://reader@localhost/shop</Code>
            </>
          );
        }}
      </Loaded>
    </>
  );
}

/** A link may bring a statement, but only a person runs it. */
function Querying({
  databases,
  params,
}: {
  databases: ResultOf<'get_catalog_status'>['sources'];
  params: URLSearchParams;
}): ReactNode {
  const [sql, setSql] = useState(params.get('sql') ?? '');
  const [source, setSource] = useState(
    params.get('source') ?? (databases.length === 1 ? databases[0]?.name : undefined),
  );
  const [maxRows, setMaxRows] = useState(200);
  const query = useAction('run_query');
  const run = (): void => {
    if (!sql.trim()) return;
    replaceRoute(hrefTo('query', { source, sql }));
    query.mutate({ sql, source, max_rows: maxRows });
  };
  return (
    <>
      <Editor
        text={sql}
        databases={databases.filter(({ name }) => name === (source ?? name))}
        onChange={setSql}
        onRun={run}
      />
      <div className="row">
        <button type="button" className="primary" onClick={run}>
          Run
        </button>
        {query.isPending && (
          <button type="button" onClick={query.cancel}>
            Stop
          </button>
        )}
        <select
          aria-label="Source"
          value={source ?? ''}
          onChange={({ target }) => setSource(target.value || undefined)}
        >
          <option value="">Where its tables are</option>
          {databases.map(({ name, dialect }) => (
            <option key={name} value={name}>
              {name} ({dialect})
            </option>
          ))}
        </select>
        <select aria-label="Most rows" value={maxRows} onChange={({ target }) => setMaxRows(Number(target.value))}>
          {ROW_LIMITS.map((limit) => (
            <option key={limit} value={limit}>
              {limit.toLocaleString('en-US')} rows
            </option>
          ))}
        </select>
        <span className="muted">{query.isPending ? 'Running…' : 'Ctrl-Enter runs it. Queries only read.'}</span>
      </div>
      <Failure error={query.error} />
      {query.data && <Rows {...query.data} />}
      <Notice>{query.data?.notice}</Notice>
    </>
  );
}
