import { hash } from 'node:crypto';
import { customAlphabet } from 'nanoid';

const randomText = customAlphabet('0123456789abcdefghijklmnopqrstuvwxyz');

/** 20 characters of a-z0-9. The time comes first, so that new rows land together in an index. */
export function newId(): string {
  return Date.now().toString(36).padStart(9, '0') + randomText(11);
}

/** For an id that grants something to whoever knows it. */
export function newUnguessableId(): string {
  return randomText(20);
}

export function isId(text: string): boolean {
  return /^[a-z0-9]{20}$/.test(text);
}

/** 128 bits of SHA-256, spelled as a UUID because that column type stores them in 16 bytes. */
export function digestOf(...parts: unknown[]): string {
  const hex = hash('sha256', JSON.stringify(parts));
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}
