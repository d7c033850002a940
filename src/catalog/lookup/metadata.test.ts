import { expect, test } from 'vitest';
import { parseFilter } from './metadata.js';

const FIELDS = {
  rank: 9,
  draft: false,
  owner: 'Finance',
  tags: ['a', 'b'],
  'ms.topic': 'guide',
  generated: { at: '2026-06-30T23:00:00-02:00' },
  verified: [{ by: 'x' }, { by: 'y' }],
  big: '9223372036854775807',
  note: 'a=b',
};

test.each([
  'rank=9',
  'rank < 10',
  'rank>=9.0',
  'draft=false',
  'owner=finance',
  'owner="Finance"',
  'tags=b',
  'tags!=c',
  'ms.topic=guide',
  'generated.at>2026-06-30',
  'generated.at=2026-07-01',
  'generated.at<2026-07-01T01:01Z',
  'verified.by=y',
  'absent!=1',
  'absent=null',
  'owner!=null',
  'note=a=b',
  'big=9223372036854775807',
])('%s passes', (filter) => expect(parseFilter(filter)(FIELDS)).toBe(true));

test.each([
  'rank>10',
  'rank=nine',
  'draft=true',
  'tags!=a',
  'absent<1',
  'owner>1',
  'owner>2026-01-01',
  'constructor!=null',
  'big=9223372036854775806',
])('%s fails', (filter) => expect(parseFilter(filter)(FIELDS)).toBe(false));

test.each(['owner', '=x', ''])('%j is no filter', (filter) => {
  expect(() => parseFilter(filter)).toThrow('is not a filter');
});
