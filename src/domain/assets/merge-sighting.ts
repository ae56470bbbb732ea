// How a tool's report changes an asset: the newest record wins for the fields it carries, and erases no others.
import { earlier, later } from '../../primitives/time.js';
import { ASSET_TYPES } from '../../primitives/vocabulary.js';
import { mergeAddresses, mergeCertificate } from './addresses.js';
import { type AssetRow, asStored, type DatedSighting, indexedTechnologies, takes } from './asset-state.js';
import { mergeService, servicesOf, withOtherSoftware } from './services.js';
import { weighPage } from './side-probes.js';

/** An export that is no newer than the asset only fills its blanks. */
function withoutKnownFacts(asset: AssetRow, sighting: DatedSighting): DatedSighting {
  const { facts, service, tool, details } = sighting;
  const isBlank = (field: string): boolean => [asset[field as keyof AssetRow] ?? []].flat().length === 0;
  const known = servicesOf(asset).find(({ transport }) => !service || transport === service.transport);
  return {
    ...sighting,
    facts: Object.fromEntries(
      Object.entries(facts).filter(([field]) => isBlank(field) || !(field in asset.fieldTimes)),
    ),
    service: known && (!service || known.name || known.product) ? { transport: known.transport } : service,
    details: details && tool in asset.toolDetails ? undefined : details,
  };
}

/** The facts that follow the plain rule. */
function plainFactsOf({ host, facts, service }: DatedSighting): [string, unknown][] {
  const isUnderDomain = host === facts.domain || host.endsWith(`.${facts.domain}`);
  const isOverTcp = !service || service.transport === 'TCP';
  return Object.entries(facts).filter(
    ([field, value]) =>
      value !== undefined &&
      field !== 'ips' &&
      field !== 'tls' &&
      (field !== 'domain' || isUnderDomain) &&
      (isOverTcp || (field !== 'technologies' && field !== 'cpes')),
  );
}

/** What a tool says of a second service goes beside what it says of the TCP one, as `nmap/udp`. */
function detailsKeyOf(asset: AssetRow, { tool, service }: DatedSighting): string {
  const isSecond = service && service.transport !== 'TCP' && servicesOf(asset).length > 1;
  return isSecond ? `${tool}/${service.transport.toLowerCase()}` : tool;
}

export function mergeSighting(before: AssetRow, given: DatedSighting): AssetRow {
  const { at, tool, type, isCopy } = given;
  const asset = { ...before, fieldTimes: { ...before.fieldTimes } };
  const isStaleCopy = isCopy && at <= before.lastSeenAt;
  const sighting = isStaleCopy ? withoutKnownFacts(before, given) : weighPage(asset, given);
  for (const [field, value] of plainFactsOf(sighting))
    if (takes(asset.fieldTimes, field, at)) (asset as Record<string, unknown>)[field] = asStored(value);
  mergeAddresses(asset, sighting);
  mergeCertificate(asset, sighting);
  mergeService(asset, before, sighting);
  if (asset.services && asset.technologies) {
    asset.technologies = withOtherSoftware('technologies', before, asset);
    asset.cpes = withOtherSoftware('cpes', before, asset);
  }
  if (asset.technologies !== before.technologies)
    Object.assign(asset, indexedTechnologies(asset.technologies ?? []));

  const detailsKey = detailsKeyOf(asset, sighting);
  if (sighting.details && takes(asset.fieldTimes, `details.${detailsKey}`, at))
    asset.toolDetails = { ...before.toolDetails, [detailsKey]: asStored(sighting.details) };
  // A port scan says nothing against a service being HTTP.
  if (ASSET_TYPES.indexOf(type) > ASSET_TYPES.indexOf(before.type)) asset.type = type;
  if (at >= before.lastSeenAt && !isStaleCopy) asset.lastTool = tool;
  if (at > before.lastSeenAt) asset.retiredAt = null;
  asset.firstSeenAt = earlier(before.firstSeenAt, at);
  asset.lastSeenAt = later(before.lastSeenAt, at);
  return asset;
}
