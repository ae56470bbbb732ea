/**
 * A string with one character for each byte. Templates measure, hash and search bytes, and a response need
 * not be valid UTF-8, so all text inside the engine has this form.
 */
export type Bytes = string;

const NOT_ASCII = /[\u0080-\uffff]/;

export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes, 'latin1');
}

export function fromBuffer(buffer: Buffer): Bytes {
  return buffer.toString('latin1');
}

export function fromText(text: string): Bytes {
  return NOT_ASCII.test(text) ? fromBuffer(Buffer.from(text)) : text;
}

export function toText(bytes: Bytes): string {
  return NOT_ASCII.test(bytes) ? toBuffer(bytes).toString() : bytes;
}

export function fromHex(hex: string): Bytes | undefined {
  return hex.length % 2 === 0 && !/[^\da-f]/i.test(hex) ? fromBuffer(Buffer.from(hex, 'hex')) : undefined;
}

export function lowerCase(bytes: Bytes): Bytes {
  return fromText(toText(bytes).toLowerCase());
}

export function percentEncode(bytes: Bytes, unsafe: RegExp): Bytes {
  return bytes.replaceAll(unsafe, (byte) => `%${toBuffer(byte).toString('hex').toUpperCase()}`);
}

/** `String.trim` would also take 0xA0, which here is part of a UTF-8 character. */
export function trimBytes(
  bytes: Bytes,
  cutset = ' \t\r\n\v\f',
  sides: 'both' | 'left' | 'right' = 'both',
): Bytes {
  let start = 0;
  let end = bytes.length;
  if (sides !== 'right') while (start < end && cutset.includes(bytes.charAt(start))) start += 1;
  if (sides !== 'left') while (end > start && cutset.includes(bytes.charAt(end - 1))) end -= 1;
  return bytes.slice(start, end);
}
