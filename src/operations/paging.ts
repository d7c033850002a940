import * as z from 'zod';
import { safeCut } from '../support/wording.js';

export function pageInputs(
  defaultLimit: number,
  maxLimit: number,
): { limit: z.ZodDefault<z.ZodInt>; cursor: z.ZodOptional<z.ZodString> } {
  return {
    limit: z.int().min(1).max(maxLimit).default(defaultLimit),
    cursor: z
      .string()
      .refine((cursor) => /^\d{1,12}$/.test(cursor), 'is not a `next_cursor` from an earlier result')
      .optional(),
  };
}

export const pageOutputs = { truncated: z.boolean(), next_cursor: z.string().optional() };

interface PageInput {
  limit: number;
  cursor?: string;
}

interface PageEnd {
  truncated: boolean;
  next_cursor?: string;
}

export function offsetOf({ cursor }: PageInput): number {
  return Number(cursor ?? 0);
}

export function pageEnd(input: PageInput, total: number): PageEnd {
  const end = offsetOf(input) + input.limit;
  return end < total ? { truncated: true, next_cursor: String(end) } : { truncated: false };
}

export function pageOf<Item>(items: Item[], input: PageInput): Item[] {
  return items.slice(offsetOf(input), offsetOf(input) + input.limit);
}

export function renderPageEnd({ next_cursor }: PageEnd, total?: number): string | undefined {
  if (!next_cursor) return undefined;
  const size = total === undefined ? 'There is more' : `${total} in all`;
  return `${size}; go on with cursor "${next_cursor}".`;
}

export const textInputs = {
  max_chars: z.int().min(2).max(1_000_000).default(20_000),
  offset: z.int().min(0).default(0),
};

export function textWindow(
  text: string,
  { offset, max_chars }: { offset: number; max_chars: number },
): { text: string; next_offset?: number } {
  const end = safeCut(text, offset + max_chars);
  return { text: text.slice(offset, end), next_offset: end < text.length ? end : undefined };
}

export function renderTextEnd({ next_offset }: { next_offset?: number }): string | false {
  return next_offset !== undefined && `[Cut here; go on with offset ${next_offset}.]`;
}
