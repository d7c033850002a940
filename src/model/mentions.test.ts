import { expect, test } from 'vitest';
import { joinDescriptions } from './mentions.js';

test.each([
  [['One checkout.', 'One checkout, shipped or not.'], 'One checkout, shipped or not.'],
  [['Net', 'Network name'], 'Net; Network name'],
])('the descriptions %j are joined as %j', (texts, joined) => {
  expect(joinDescriptions(texts.map((description) => ({ description })))).toBe(joined);
});
