import { expect, test } from 'vitest';
import { seriesOf } from './series.js';

const rowsOf = (text) => text.split('; ').map((row) => row.split(' '));

test('times are put in order, and exact numbers count', () => {
  const series = seriesOf(['month', 'total'], rowsOf('2030-03 1.50; 2030-01 -2; 2030-02 3'));
  expect(series.points.map(({ value }) => value)).toEqual([-2, 3, 1.5]);
});

test('categories keep their order, and an id is no measure', () => {
  expect(seriesOf(['name', 'user_id', 'paid'], rowsOf('b 1 5; a 2 6'))).toEqual({
    title: 'paid by name',
    points: [
      { label: 'b', value: 5 },
      { label: 'a', value: 6 },
    ],
  });
});

test.each(['a 1', 'a 1; a 2', 'a x; b y', 'a 1e999; b 1'])('the rows %s suit no chart', (rows) => {
  expect(seriesOf(['name', 'total'], rowsOf(rows))).toBeUndefined();
});
