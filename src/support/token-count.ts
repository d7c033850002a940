export type TokenCounter = (text: string) => number;

/** Counts tokens in the o200k encoding. Its vocabulary takes a moment to load, so it is imported on first use. */
export async function tokenCounter(): Promise<TokenCounter> {
  const { countTokens } = await import('gpt-tokenizer/encoding/o200k_base');
  // A special token such as `<|endoftext|>` in a user's text counts as ordinary text, and must not throw.
  return (text) => countTokens(text, { disallowedSpecial: new Set() });
}
