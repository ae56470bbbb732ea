function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function scramble(word: number): number {
  return Math.imul(rotateLeft(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
}

/** MurmurHash3, 32 bits, seed 0, signed: the hash by which favicons are known. */
export function murmur3(data: Buffer): number {
  const tailLength = data.length % 4;
  const tailStart = data.length - tailLength;
  let hash = 0;
  for (let offset = 0; offset < tailStart; offset += 4) {
    hash = (Math.imul(rotateLeft(hash ^ scramble(data.readInt32LE(offset)), 13), 5) + 0xe6546b64) | 0;
  }
  if (tailLength > 0) hash ^= scramble(data.readUIntLE(tailStart, tailLength));
  hash ^= data.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
