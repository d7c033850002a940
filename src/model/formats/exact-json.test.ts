import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactJson, mayLoseDigits, parseExactJson, withBigInts, withDoubles } from './exact-json.js';
import { decodeMessage, decodeNumbers, encodeMessage, encodeNumbers } from './exact-messages.js';

const response = (result: string) => `{"jsonrpc":"2.0","id":1,"result":${result}}`;

test('any integer keeps its digits, beside any other JSON and through the SDK', () => {
  fc.assert(
    fc.property(fc.bigInt(), fc.jsonValue(), fc.string(), (integer, other, key) => {
      const json = `{"other":${JSON.stringify(other)},"in":{${JSON.stringify(key)}:[${integer}]}}`;
      const value = parseExactJson(json);
      expect(exactJson(value)).toBe(json);
      expect(withDoubles(value)).toEqual(JSON.parse(json));
      expect(exactJson(decodeNumbers(JSON.parse(encodeMessage(response(json))).result))).toBe(json);
      expect(decodeMessage(response(JSON.stringify(encodeNumbers(value))))).toBe(response(json));
    }),
  );
});

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', 9007199254740992n],
  ['-9007199254740993.0', -9007199254740993n],
  ['0.10000000000000001', 0.1],
  ['1E18', 1e18],
  ['1e-400', 0],
])('%s is written back as it came, and a library gets %s', (json, expected) => {
  expect([exactJson(parseExactJson(json)), withBigInts(parseExactJson(json))]).toEqual([json, expected]);
});

test('ordinary numbers, and ids in quotes, take the native parser', () => {
  expect(mayLoseDigits('[1700000000000000, 0.30000000000000004, 1e-7, "9007199254740993"]')).toBe(false);
});

test('odd keys are read as the native parser reads them', () => {
  const json = '{"a":1,"a":null,"__proto__":{"id":9007199254740993},"b":{"isLosslessNumber":true,"value":"1"}}';
  expect(decodeMessage(encodeMessage(response(json)))).toBe(response(json.replace('"a":1,', '')));
});

test('a result that is too deep to read exactly becomes an error', () => {
  const deep = response(`{"a":${'['.repeat(50_000)}9007199254740993${']'.repeat(50_000)}}`);
  expect(JSON.parse(encodeMessage(deep))).toMatchObject({
    id: 1,
    error: { message: expect.stringContaining('too deep') },
  });
});
