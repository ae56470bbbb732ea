// Readers for what several feeds have in common. A value of no use is left out, and spoils nothing else.
import { invalidInput } from '../../primitives/errors.js';
import { excerpt, type JsonObject } from '../../primitives/text.js';
import { parseTimestamp } from '../../primitives/time.js';
import { memberNamed, SEVERITIES, type Severity } from '../../primitives/vocabulary.js';
import { asList, asNumber, asObject, asText } from '../fields.js';
import type { Citation, Cvss, Weakness } from './feed-record.js';

export const CVE_ID = /^CVE-\d{4}-\d{4,19}$/i;

export function requireCveId(value: unknown): string {
  const text = asText(value);
  if (text === undefined) throw invalidInput('the record has no CVE id');
  if (!CVE_ID.test(text)) throw invalidInput(`${excerpt(text)} is not a CVE id like CVE-2021-44228`);
  return text.toUpperCase();
}

export function objectsIn(value: unknown): JsonObject[] {
  return asList(value, asObject) ?? [];
}

export function asTime(value: unknown): string | undefined {
  const time = parseTimestamp(asText(value) ?? '');
  // Go writes the year 1 for a time that was never set.
  return time && time.getTime() > 0 ? time.toISOString() : undefined;
}

/** Text, unless it is one of the ways in which records say that they have none. */
export function asStated(value: unknown): string | undefined {
  const text = asText(value);
  return text && !/^(?:n\/a|unspecified|unknown|[-*])$/i.test(text) ? text : undefined;
}

export function inEnglish(translations: unknown): string | undefined {
  const all = objectsIn(translations);
  return asStated((all.find(({ lang }) => /^en/i.test(asText(lang) ?? '')) ?? all[0])?.value);
}

export function asNumberUpTo(value: unknown, largest: number): number | undefined {
  const number = asNumber(value);
  return number !== undefined && number >= 0 && number <= largest ? number : undefined;
}

function severityOfScore(score: number, version: string | undefined): Severity {
  if (score >= 9 && version !== '2.0') return 'CRITICAL';
  if (score >= 7) return 'HIGH';
  if (score >= 4) return 'MEDIUM';
  return score > 0 ? 'LOW' : 'INFO';
}

/** `version` is put before a vector that does not name its own. */
export function asCvss(
  { baseScore, vectorString, baseSeverity }: JsonObject,
  version?: string,
): Cvss | undefined {
  const score = asNumberUpTo(baseScore, 10);
  if (score === undefined) return undefined;
  const vector = asText(vectorString)?.replaceAll(/^CVSS:|[()]/gi, '');
  return {
    score,
    vector: vector && version && !/^\d/.test(vector) ? `${version}/${vector}` : vector,
    severity: memberNamed(SEVERITIES, asText(baseSeverity) ?? '') ?? severityOfScore(score, version),
  };
}

/** NVD's `NVD-CWE-Other` and the like are not weaknesses. */
export function asWeakness(id: unknown, description?: unknown): Weakness | undefined {
  const cweId = /^CWE-\d+/i.exec(asText(id) ?? '')?.[0].toUpperCase();
  return cweId ? { cweId, name: asStated(asText(description)?.replace(/^CWE-\d+[\s:-]*/i, '')) } : undefined;
}

export function citationsIn(references: unknown, defaultSource?: string): Citation[] {
  return objectsIn(references).flatMap((reference) => {
    const url = asText(reference.url);
    const source = asText(reference.source) ?? defaultSource;
    return url ? { url, source, tags: asList(reference.tags, asText) ?? [] } : [];
  });
}
