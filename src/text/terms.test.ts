import { expect, test } from 'vitest';
import { indexTerms } from './terms.js';

test.each([
  ['Tracks, invoiced!', 'track invoic'],
  ['orderId', 'order id orderid'],
  ['ORDER_ID', 'order id orderid'],
  ['HTTPServer and APIs', 'http server and api httpserver'],
  ['TCP/IP std::vector', 'tcp ip std vector'],
  ['C++ C# C a+b', 'c++ c# c a b'],
  ['Café CAFE\u0301 ｃａｆｅ', 'cafe cafe cafe'],
  ['我们的数据', '我们 的 数据'],
  ['don’t — “stop”', 'don t stop'],
  ['__init__ 🙂 ""', 'init'],
])('%s is indexed as %s', (text, terms) => {
  expect(indexTerms(text)).toBe(terms);
});
