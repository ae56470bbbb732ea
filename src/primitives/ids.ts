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

/** Its first 128 bits, since that column type stores them in 16 bytes. */
export function asUuid(hex: string): string {
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}

export function digestOf(...parts: unknown[]): string {
  return asUuid(hash('sha256', JSON.stringify(parts)));
}

export function digestOfBytes(heading: string, bytes: Uint8Array): string {
  return asUuid(hash('sha256', heading + hash('sha256', bytes)));
}
