/** English words that shape a question without naming its subject. They are indexed, and count inside quotes. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about am an and any are as at be been being but by can could did do does doing for from had has have he her here
   him his how i if in into is it its me my of on onto or our s shall she should so some t than that the their them then
   there these they this those to us was we were what when where which while who whom whose why will with would you your`.split(
    /\s+/,
  ),
);
