import { type ReactNode, useEffect, useRef, useState } from 'react';
import { type ResultOf, useKeptAction, useOperation } from '../data/api.js';
import { hrefTo, replaceRoute } from '../data/route.js';
import { Code } from '../parts/bits.js';
import { Failure, Loaded, Notice } from '../parts/states.js';
import { Editor } from './editor.js';
import { Rows } from './rows.js';

const ROW_LIMITS = [200, 1000, 10_000];

/** What was in the editor last, for whoever comes back from looking up a table. */
let draft: { sql: string; source?: string } | undefined;

export default function QueryView({ params }: { params: URLSearchParams }): ReactNode {
  return (
    <>
      <h1>Query</h1>
      <Loaded query={useOperation('get_catalog_status', {})}>
        {({ sources }) => {
          const databases = sources.filter(({ sql }) => sql);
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
  const { sql: linkedSql, source: linkedSource } = Object.fromEntries(params);
  const only = databases.length === 1 ? databases[0]?.name : undefined;
  const [start] = useState(linkedSql || linkedSource ? { sql: linkedSql, source: linkedSource } : draft);
  // State could lag behind a quick Ctrl-Enter.
  const typed = useRef(start?.sql ?? '');
  /** The address follows a run a moment later, and must not undo what was typed since. */
  const ran = useRef<string>(undefined);
  const [source, setSource] = useState(start?.source ?? only);
  useEffect(() => {
    if (linkedSql) setSource(linkedSource ?? only);
  }, [linkedSql, linkedSource, only]);
  useEffect(() => {
    if (linkedSql !== ran.current) ran.current = undefined;
  }, [linkedSql]);
  useEffect(
    () => () => {
      draft = { sql: typed.current, source };
    },
    [source],
  );
  const [maxRows, setMaxRows] = useState(200);
  const query = useKeptAction('run_query');
  const run = (): void => {
    const sql = typed.current;
    if (!sql.trim()) return;
    ran.current = sql;
    replaceRoute(hrefTo('query', { source, sql }));
    query.mutate({ sql, source, max_rows: maxRows });
  };
  // Rows of another statement than the link's would pass for its own.
  const result = !linkedSql || linkedSql === query.variables?.sql ? query.data : undefined;
  return (
    <>
      <Editor
        firstText={start?.sql}
        linkedText={linkedSql === ran.current ? undefined : linkedSql}
        databases={databases.filter(({ name }) => name === (source ?? name))}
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
