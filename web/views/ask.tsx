import type { ReactNode } from 'react';
import { type ResultOf, useOperation, usePersistentAction } from '../data/api.js';
import { hrefTo } from '../data/route.js';
import { Prose } from '../markdown/prose.js';
import { Code, EntryLink, List, Section } from '../parts/components.js';
import { focusOnMount } from '../parts/focus.js';
import { Failure, Loaded, Notice } from '../parts/states.js';
import { Rows } from '../query/rows.js';

export function AskView(): ReactNode {
  return (
    <>
      <h1>Ask</h1>
      <Loaded query={useOperation('get_catalog_status', {})}>
        {({ has_model }) => (has_model ? <AskForm /> : <NoModel />)}
      </Loaded>
    </>
  );
}

function NoModel(): ReactNode {
  return (
    <>
      <p>
        Asking needs a model. Add one beside the server, such as Ollama or any OpenAI-compatible endpoint, and reload
        this page:
      </p>
      <Code>pinax model http://localhost:11434/v1</Code>
      <p>
        You can <a href="#search">search</a> and <a href="#query">write SQL</a> without one.
      </p>
    </>
  );
}

function AskForm(): ReactNode {
  const ask = usePersistentAction('ask');
  return (
    <>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          ask.mutate({ question: String(new FormData(event.currentTarget).get('question')) });
        }}
      >
        <input
          ref={focusOnMount}
          name="question"
          defaultValue={ask.variables?.question}
          className="grow large"
          aria-label="Question"
          placeholder="Ask about your data, documents or tools"
          required
        />
        <button type="submit" className="primary">
          Ask
        </button>
        {ask.isPending && (
          <button type="button" onClick={ask.cancel}>
            Stop
          </button>
        )}
      </form>
      <Failure error={ask.error} />
      {ask.data && <Answer {...ask.data} />}
      {!ask.isIdle && (
        <Section title="Steps">
          <div role="log">
            <List className="steps" items={ask.progress.map(({ message }) => message)} />
            {ask.isPending && <p className="muted">Working…</p>}
          </div>
        </Section>
      )}
    </>
  );
}

function Answer({
  status,
  answer,
  reason,
  sql,
  source,
  receipt,
  loosened,
  notice,
  tool_results,
  citations,
  ...rows
}: ResultOf<'ask'>): ReactNode {
  return (
    <>
      <Section title={status === 'answered' ? 'Answer' : 'No answer'}>
        {answer && <Prose text={answer} />}
        {reason && <p className={status === 'failed' ? 'failure' : undefined}>{reason}</p>}
        <Notice>{loosened}</Notice>
        <Notice>{notice}</Notice>
      </Section>
      {sql && (
        <Section title="SQL">
          <Code>{sql}</Code>
          {receipt ? (
            <p className="muted">
              From <EntryLink path={receipt.path} /> ({receipt.trust}), with {JSON.stringify(receipt.values)}
            </p>
          ) : (
            <p>
              <a href={hrefTo('query', { source, sql })}>Edit this query</a>
            </p>
          )}
          <Rows {...rows} request={{ sql, source, params: receipt?.params }} />
        </Section>
      )}
      {tool_results.length > 0 && (
        <Section title="Tool results">
          <List
            items={tool_results.map(({ path, text }) => (
              <>
                <EntryLink path={path} />
                <Code>{text}</Code>
              </>
            ))}
          />
        </Section>
      )}
      {citations.length > 0 && (
        <Section title="Rests on">
          <List items={citations.map((path) => <EntryLink key={path} path={path} />)} />
        </Section>
      )}
    </>
  );
}
