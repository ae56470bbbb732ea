/** At the start of a line in YAML, or as the first key in JSON. */
const ID = /(?:^\uFEFF?["']?id["']?[ \t]*:[ \t]*|^\{\s*"id"\s*:\s*)["']?([\w.:-]+)/m;

/**
 * When nuclei clusters templates that send the same request, a result can carry another one's source. Only the id
 * is read, since a file may hold thousands of sources. The engine refuses one that gets past this.
 */
export function isSourceOfAnother(source: Uint8Array, slug: string): boolean {
  const id = ID.exec(Buffer.from(source).toString())?.[1];
  return id !== undefined && /^[\w.:-]+$/.test(slug) && id.toLowerCase() !== slug.toLowerCase();
}
