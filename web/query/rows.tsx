import { type ReactNode, useState } from 'react';
import type { Cell } from '../../src/core/cells.js';
import { isNumeric } from '../../src/text/delimited.js';
import { counted } from '../../src/text/wording.js';
import type { ResultOf } from '../data/api.js';
import { Grid } from '../parts/bits.js';
import { Chart } from './chart.js';

const PAGE = 200;

export function Rows({
  columns,
  rows,
  truncated,
}: Pick<ResultOf<'run_query'>, 'columns' | 'rows' | 'truncated'>): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const header = columns.map(({ name }) => name);
  return (
    <>
      <Chart header={header} rows={rows} />
      <div className="row">
        <p className="muted grow" role="status">
          {truncated && 'The first '}
          {counted(rows.length, 'row')}
        </p>
        <button type="button" onClick={() => void download([header, ...rows])}>
          Download CSV
        </button>
      </div>
      <Grid
        label="Rows"
        header={header}
        isNumeric={header.map((_, at) => rows.every((row) => row[at] === null || isNumeric(row[at])))}
        rows={rows.slice(0, shown).map((row) =>
          row.map((cell) =>
            cell === null ? (
              <i key="null" className="muted">
                null
              </i>
            ) : (
              String(cell)
            ),
          ),
        )}
      />
      {shown < rows.length && (
        <button type="button" className="more" onClick={() => setShown(shown * 2)}>
          Show more
        </button>
      )}
    </>
  );
}

async function download(rows: Cell[][]): Promise<void> {
  const { csv } = await import('../../src/text/csv.js');
  // Without the mark, Excel takes UTF-8 for another encoding.
  const href = URL.createObjectURL(new Blob(['\ufeff', csv(rows)], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: 'rows.csv' }).click();
  URL.revokeObjectURL(href);
}
