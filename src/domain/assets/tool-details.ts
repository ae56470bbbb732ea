import { asObject, omitKeys } from '../../importers/fields.js';
import type { JsonObject } from '../../primitives/text.js';

/** What httpx cut out of a page, which may be a password. */
const EXTRACTS = new Set(['extracts']);

export function withoutExtracts(toolDetails: unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(asObject(toolDetails)).map(([tool, details]) => [
      tool,
      omitKeys(asObject(details), EXTRACTS),
    ]),
  );
}
