// How a tool's report changes an asset: the newest record wins for the fields it carries, and erases no others.
import { getDomain } from 'tldts';
import type { AssetFacts, Sighting } from '../../importers/assets/asset-record.js';
import { indexBy, type Optional } from '../../primitives/collections.js';
import { formatEndpoint, isAddress, NO_PORT } from '../../primitives/hosts.js';
import { newId } from '../../primitives/ids.js';
import { distinct, type JsonObject, lowerCased, withoutVersion } from '../../primitives/text.js';
import { earlier, later } from '../../primitives/time.js';
import { ASSET_TYPES, type AssetType } from '../../primitives/vocabulary.js';

export interface DatedSighting extends Omit<Sighting, 'facts'> {
  /** Null says that the asset no longer has it, which only Glacis's own probe can know. */
  facts: Optional<AssetFacts>;
  at: Date;
  isDated: boolean;
  /** One address that the host was reached at, from a tool that does not list them all. */
  reachedAt?: string;
}

interface AssetCore {
  id: string;
  host: string;
  port: number;
  name: string;
  isAddress: boolean;
  type: AssetType;
  lastTool: string;
  technologyKeys: string[];
  technologyNames: string[];
  toolDetails: JsonObject;
  fieldTimes: Record<string, number>;
  firstSeenAt: Date;
  lastSeenAt: Date;
  updatedAt: Date;
}

export type AssetRow = AssetCore & Optional<AssetFacts>;

/** The longest entry that the index on technologies is sure to take. */
const TECHNOLOGY_KEY_LENGTH = 500;

/** The keys are for filtering, and the names for counting. */
function indexedTechnologies(
  technologies: readonly string[],
): Pick<AssetCore, 'technologyKeys' | 'technologyNames'> {
  const keys = lowerCased(technologies).flatMap((name) => [name, withoutVersion(name)]);
  const names = indexBy(technologies.map(withoutVersion).filter(Boolean).toSorted().toReversed(), (name) =>
    name.toLowerCase(),
  );
  return {
    technologyKeys: distinct(keys.map((key) => key.slice(0, TECHNOLOGY_KEY_LENGTH).toWellFormed())),
    technologyNames: [...names.values()].toSorted(),
  };
}

export function newAsset({ host, port, type, tool, at }: DatedSighting, now: Date): AssetRow {
  return {
    id: newId(),
    host,
    port: port ?? NO_PORT,
    name: formatEndpoint({ host, port }),
    isAddress: isAddress(host),
    type,
    lastTool: tool,
    technologyKeys: [],
    technologyNames: [],
    toolDetails: {},
    fieldTimes: {},
    firstSeenAt: at,
    lastSeenAt: at,
    updatedAt: now,
    domain: getDomain(host, { validateHostname: false }),
    ips: isAddress(host) ? [host] : [],
    cnames: [],
    chainStatusCodes: [],
    technologies: [],
    cpes: [],
    sources: [],
  };
}

function factsOf({ host, facts, reachedAt }: DatedSighting, asset: AssetRow): Optional<AssetFacts> {
  if (reachedAt) return asset.ips?.includes(reachedAt) ? facts : { ...facts, ips: [reachedAt] };
  const isUnderDomain = host === facts.domain || host.endsWith(`.${facts.domain}`);
  return isUnderDomain ? facts : { ...facts, domain: undefined };
}

/** As the database will give it back, so that the two compare equal. */
function asStored(value: unknown): unknown {
  return typeof value === 'object' ? JSON.parse(JSON.stringify(value)) : value;
}

export function mergeSighting(asset: AssetRow, sighting: DatedSighting): AssetRow {
  const { at, tool, type, details } = sighting;
  const fieldTimes = { ...asset.fieldTimes };
  const takes = (field: string): boolean => {
    if (at.getTime() < (fieldTimes[field] ?? 0)) return false;
    fieldTimes[field] = at.getTime();
    return true;
  };
  const won: AssetFacts = Object.fromEntries(
    Object.entries(factsOf(sighting, asset))
      .filter(([field, value]) => value !== undefined && takes(field))
      .map(([field, value]) => [field, asStored(value)]),
  );
  const merged = Object.assign({ ...asset }, won, won.technologies && indexedTechnologies(won.technologies), {
    // A port scan says nothing against a service being HTTP.
    type: ASSET_TYPES.indexOf(type) > ASSET_TYPES.indexOf(asset.type) ? type : asset.type,
    lastTool: at >= asset.lastSeenAt ? tool : asset.lastTool,
    fieldTimes,
    firstSeenAt: earlier(asset.firstSeenAt, at),
    lastSeenAt: later(asset.lastSeenAt, at),
  });
  if (details && takes(`details.${tool}`))
    merged.toolDetails = { ...asset.toolDetails, [tool]: asStored(details) };
  return merged;
}
