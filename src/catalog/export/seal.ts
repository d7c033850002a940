import { hashOf } from '../../support/hash.js';

const SEAL = /\n<!-- Written by pinax export, which leaves this file alone once it is edited\. (\w+) -->\n?$/;

/** Ends a file with the checksum that tells later whether a person has edited it. */
export function sealed(content: string): string {
  const text = content.replace(/\r\n?/g, '\n');
  return `${text}\n<!-- Written by pinax export, which leaves this file alone once it is edited. ${checksum(text)} -->\n`;
}

/** A checkout that changes line endings is no edit. */
export function isUnedited(saved: string): boolean {
  const text = saved.replace(/\r\n?/g, '\n');
  const seal = SEAL.exec(text);
  return seal !== null && seal[1] === checksum(text.slice(0, seal.index));
}

function checksum(text: string): string {
  return hashOf(text).slice(0, 16);
}
