import { expect, test } from 'vitest';
import { LineBuffer } from './line-buffer.js';

test('a line may end in any chunk, even within a character', () => {
  const buffer = new LineBuffer(4);
  const bytes = [...Buffer.from('aé\n\nabcd\nrest')];
  expect(bytes.flatMap((byte) => [...buffer.lines(Buffer.of(byte))])).toEqual(['aé', '', 'abcd']);
});

test('the limit is on a line, and holds before its end has come', () => {
  const buffer = new LineBuffer(4);
  expect([...buffer.lines(Buffer.from('abcd\nefgh\nij'))]).toEqual(['abcd', 'efgh']);
  expect(() => [...buffer.lines(Buffer.from('klm'))]).toThrow('longer than 4 bytes');
});
