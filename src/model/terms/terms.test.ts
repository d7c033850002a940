import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indexText, termsOf, wordsOf } from './terms.js';

/** What an index makes of the text. */
const indexed = (text) => (indexText(text).match(/[a-z\d\x80-\uffff]+/gi) ?? []).map((term) => term.toLowerCase());

test.each([
  ['Tracks, invoiced!', 'tracks invoiced'],
  ['orderId', 'orderid order id'],
  ['ORDER_ID', 'orderid order id'],
  ['HTTPServer and APIs', 'httpserver and apis http server'],
  ['TCP/IP std::vector', 'tcp ip std vector'],
  ['C++ C# C a+b', 'cplusplus csharp c a b'],
  ['Café CAFE\u0301 ｃａｆｅ', 'cafe cafe cafe'],
  ['我们的数据', '我们 的 数据 们 据'],
  ['don’t — “stop”', 'don t stop'],
  ['__init__ 🙂 ""', 'init'],
])('%s is indexed as %s', (text, terms) => {
  expect(indexed(text).join(' ')).toBe(terms);
});

test('a text and a query are split alike', () => {
  const unit = fc.constantFrom(...'aBCs1_+#  -.é’数🙂');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
      const words = wordsOf(text).map(termsOf);
      expect(indexed(text)).toEqual([...words.flatMap(({ own }) => own), ...words.flatMap(({ inner }) => inner)]);
    }),
    { seed: 6, numRuns: 5000 },
  );
});
