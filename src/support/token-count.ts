export type TokenCounter = (text: string) => number;

/** Counts in o200k. Its vocabulary takes a moment to load. */
export async function tokenCounter(): Promise<TokenCounter> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  // In a user's text, `<|endoftext|>` is text.
  return (text) => countTokens(text, { disallowedSpecial: new Set() });
}
