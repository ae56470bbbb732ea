import { dequal as isEqual } from 'dequal';
import { distinct, storableValue } from '../../primitives/text.js';
import { asFreeForm, asList, asNumber, asObject, asText, asWords } from '../fields.js';
import { isSourceOfAnother } from '../templates/source-id.js';
import type { DefinitionRecord } from './finding-record.js';

export const PROTOCOL_FOLDERS = new Set(
  'http network dns ssl file headless javascript code dast cloud websocket whois workflows'.split(' '),
);

/** The folder under the protocol's. Until 2023 the library had no protocol folders, and began with these. */
export function categoryOf(path: string, isFromLibraryRoot: boolean): string | undefined {
  const folders = path.toLowerCase().split(/[\\/]/).slice(0, -1);
  const libraryAt = folders.findLastIndex((folder) => folder.startsWith('nuclei-templates'));
  if (isFromLibraryRoot || libraryAt !== -1) {
    const [first = '', second] = folders.slice(libraryAt + 1);
    return PROTOCOL_FOLDERS.has(first) ? second : first || undefined;
  }
  // From the end, since "code" is also a common name for a folder far above the templates.
  const protocolAt = folders.findLastIndex((folder) => PROTOCOL_FOLDERS.has(folder));
  return protocolAt === -1 ? undefined : folders[protocolAt + 1];
}

/** Early versions wrote references as one string: a YAML list, or links between commas. */
function referencesOf(value: unknown): string[] {
  const references = typeof value === 'string' ? value.split(/\n|,\s*(?=https?:)/) : value;
  return distinct(asList(references, (item) => asText(asText(item)?.replace(/^-\s+/, ''))) ?? []);
}

function lowerCaseWords(value: unknown): string[] {
  return distinct(asWords(value).map((word) => word.toLowerCase()));
}

function upperCaseWords(value: unknown): string[] {
  return distinct(asWords(value).map((word) => word.toUpperCase()));
}

const DEFINING_KEYS = [
  'info',
  'type',
  'template',
  'template-path',
  'template-url',
  'template-encoded',
] as const;

export function readDefinition(
  slug: string,
  result: Partial<Record<(typeof DEFINING_KEYS)[number], unknown>>,
): DefinitionRecord {
  const info = asObject(result.info);
  const classification = asObject(info.classification);
  const protocol = asText(result.type)?.toLowerCase();
  const libraryPath = asText(result.template);
  const path = asText(result['template-path']) ?? libraryPath;
  const classified = upperCaseWords(classification['cve-id']);
  const id = slug.toUpperCase();
  const encodedSource = asText(result['template-encoded']);
  return {
    slug,
    name: asText(info.name) ?? slug,
    protocol: protocol === 'network' ? 'tcp' : protocol,
    category: categoryOf(libraryPath ?? path ?? '', libraryPath !== undefined),
    authors: lowerCaseWords(info.author),
    tags: lowerCaseWords(info.tags),
    description: asText(info.description),
    impact: asText(info.impact),
    remediation: asText(info.remediation),
    references: referencesOf(info.reference),
    // A template whose id is a CVE checks for that CVE, whatever its classification says.
    cveIds: (classified.includes(id) ? classified : [id, ...classified]).filter((each) =>
      /^CVE-\d{4}-\d+$/.test(each),
    ),
    cweIds: distinct([
      ...upperCaseWords(classification['cwe-id']),
      ...classified.filter((each) => /^CWE-\d+$/.test(each)),
    ]),
    cpe: asText(classification.cpe),
    cvssVector: asText(classification['cvss-metrics']),
    cvssScore: asNumber(classification['cvss-score']),
    epssScore: asNumber(classification['epss-score']),
    epssPercentile: asNumber(classification['epss-percentile']),
    metadata: asFreeForm(info.metadata),
    path,
    url: asText(result['template-url']),
    encodedSource:
      encodedSource && isSourceOfAnother(Buffer.from(encodedSource, 'base64'), slug)
        ? undefined
        : encodedSource,
  };
}

const MOST_REMEMBERED_CHARACTERS = 8_000_000;

/** A file says the same of a template on line after line. This reads that once, and gives the same record again. */
export function definitionReader(): typeof readDefinition {
  const known = new Map<string, { said: unknown; definition: DefinitionRecord }>();
  let characters = 0;
  return (slug, result) => {
    const said = DEFINING_KEYS.map((key) => result[key]);
    const earlier = known.get(slug);
    if (earlier && isEqual(earlier.said, said)) return earlier.definition;
    // Being storable also bounds how deep a later comparison goes.
    const entry = { said: storableValue(said), definition: readDefinition(slug, result) };
    characters += JSON.stringify(entry.said).length;
    if (characters < MOST_REMEMBERED_CHARACTERS) known.set(slug, entry);
    return entry.definition;
  };
}
