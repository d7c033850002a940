import { expect, test } from 'vitest';
import { PinaxError } from '../../model/errors.js';
import { AuditLog } from './audit-log.js';

test('while records can not be written, no result is handed over, no work starts and none of them is lost', async () => {
  const [written, ran] = [[], []];
  let isFull = true;
  const writer = {
    async audit(records) {
      if (isFull) throw new PinaxError('store_unavailable', 'The disk is full.');
      written.push(...records.map(({ statement }) => statement));
      return records.map((_, at) => at);
    },
  };
  const log = new AuditLog(writer, () => 90);
  const run = (statement) =>
    log.record(
      { name: 'tester' },
      async () => ran.push(statement),
      () => ({ statement }),
    );

  await expect(run('first')).rejects.toThrow('The disk is full.');
  await expect(run('second')).rejects.toThrow('The disk is full.');
  isFull = false;
  await run('third');
  expect(ran).toEqual(['first', 'third']);
  expect(written).toEqual(ran);
});
