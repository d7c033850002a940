import { hash } from 'node:crypto';

/** 128 bits of SHA-256, in hex: enough to tell contents apart. */
export function hashOf(text: string): string {
  return hash('sha256', text).slice(0, 32);
}
