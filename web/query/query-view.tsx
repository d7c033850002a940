// The SQL console. This file holds its state, editor.tsx wraps CodeMirror, and rows.tsx shows a result with its chart.
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { type ResultOf, useOperation, usePersistentAction } from '../data/api.js';
import { hrefTo, replaceRoute } from '../data/route.js';
import { Code } from '../parts/components.js';
import { Failure, Loaded, Notice } from '../parts/states.js';
import { Editor } from './editor.js';
import { Rows } from './rows.js';

const ROW_LIMITS = [200, 1000, 10_000];

/** The editor's last content, restored when the user returns from another view. */
let draft: { sql: string; source?: string } | undefined;

export default function QueryView({ params }: { params: URLSearchParams }): ReactNode {
  return (
    <>
      <h1>Query</h1>
      <Loaded query={useOperation('get_catalog_status', {})}>
        {({ sources }) => {
          const databases = sources.filter(({ sql }) => sql);
          if (databases.length > 0) return <QueryConsole databases={databases} params={params} />;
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

/** A link can fill in a statement, but it runs only when the user asks. */
function QueryConsole({
  databases,
  params,
}: {
  databases: ResultOf<'get_catalog_status'>['sources'];
  params: URLSearchParams;
}): ReactNode {
  const { sql: linkedSql, source: linkedSource } = Object.fromEntries(params);
  const only = databases.length === 1 ? databases[0]?.name : undefined;
  const [start] = useState(linkedSql || linkedSource ? { sql: linkedSql, source: linkedSource } : draft);
  // A ref, because React state may not be updated yet when Ctrl-Enter follows a keystroke.
  const typed = useRef(start?.sql ?? '');
  /** The URL is updated shortly after a run. That update must not overwrite what the user has typed since. */
  const lastRunSql = useRef<string>(undefined);
  const [source, setSource] = useState(start?.source ?? only);
  useEffect(() => {
    if (linkedSql) setSource(linkedSource ?? only);
  }, [linkedSql, linkedSource, only]);
  useEffect(() => {
    if (linkedSql !== lastRunSql.current) lastRunSql.current = undefined;
  }, [linkedSql]);
  useEffect(
    () => () => {
      draft = { sql: typed.current, source };
    },
    [source],
  );
  const [maxRows, setMaxRows] = useState(200);
  const query = usePersistentAction('run_query');
  const run = (): void => {
    const sql = typed.current;
    if (!sql.trim()) return;
    lastRunSql.current = sql;
    replaceRoute(hrefTo('query', { source, sql }));
    query.mutate({ sql, source, max_rows: maxRows });
  };
  // Hide the rows of an earlier statement, which would look like the result of the linked one.
  const result = !linkedSql || linkedSql === query.variables?.sql ? query.data : undefined;
  return (
    <>
      <Editor
        initialText={start?.sql}
        linkedText={linkedSql === lastRunSql.current ? undefined : linkedSql}
        databases={source === undefined ? databases : databases.filter(({ name }) => name === source)}
        onChange={(text) => {
          typed.current = text;
        }}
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
      {result && <Rows {...result} request={query.variables} />}
      <Notice>{result?.notice}</Notice>
    </>
  );
}
