// An asset shows the root of its site. A probe of another path, or in plain HTTP to a TLS port, describes it only
// until the root has been probed.
import type { AssetFacts } from '../../importers/assets/asset-record.js';
import type { Optional } from '../../primitives/collections.js';
import { type AssetRow, type DatedSighting, runLengthOf } from './asset-state.js';

/** What a probe says about the page that it got, each with its value when nothing is known. */
export const BLANK_PAGE = {
  scheme: null,
  statusCode: null,
  chainStatusCodes: [],
  contentLength: null,
  title: null,
  webserver: null,
  method: null,
  redirectLocation: null,
  technologies: [],
  technologyDetails: null,
  cpes: [],
  favicon: null,
  screenshotPath: null,
  faviconBody: null,
  body: null,
} satisfies Optional<AssetFacts>;

/** Whether a plain HTTP answer is a TLS port's, given that the port has also answered in TLS. */
function isPlainAnswerOfTlsPort(asset: AssetRow, sighting: DatedSighting, status: number): boolean {
  const isOneRun =
    Math.abs(sighting.at.getTime() - (asset.fieldTimes.statusCode ?? 0)) <= runLengthOf(sighting);
  return isOneRun || status === 400 || (asset.port === 443 && status >= 300);
}

/** Forgets what the probe said that now gives way. */
function forgetPage(asset: AssetRow, tool: string): void {
  const { fieldTimes: times } = asset;
  const probedAt = times.statusCode;
  for (const [field, blank] of Object.entries(BLANK_PAGE)) {
    if (times[field] !== probedAt) continue;
    delete times[field];
    if (field in asset) Object.assign(asset, { [field]: blank });
  }
  delete times[`details.${tool}`];
  delete times.sideProbe;
}

/** Gives the part of the sighting that counts, and clears from the asset a side probe that it replaces. */
export function weighPage(asset: AssetRow, sighting: DatedSighting): DatedSighting {
  const { facts, at, tool } = sighting;
  const { sideProbe, statusCode: probedAt } = asset.fieldTimes;
  const isPlainOnTls = facts.scheme === 'http' && asset.scheme === 'https';
  if (typeof facts.statusCode !== 'number')
    return isPlainOnTls && probedAt ? { ...sighting, facts: { ...facts, scheme: undefined } } : sighting;

  const withoutPage = (): DatedSighting => ({
    ...sighting,
    details: undefined,
    facts: Object.fromEntries(Object.entries(facts).filter(([field]) => !(field in BLANK_PAGE))),
  });
  if (isPlainOnTls && isPlainAnswerOfTlsPort(asset, sighting, facts.statusCode)) return withoutPage();
  const isTlsAfterPlain =
    facts.scheme === 'https' &&
    asset.scheme === 'http' &&
    isPlainAnswerOfTlsPort(asset, sighting, asset.statusCode ?? 0);
  if (sighting.isSideProbe && probedAt && !isTlsAfterPlain && !(sideProbe && at.getTime() >= probedAt))
    return withoutPage();
  if (probedAt && (sideProbe || isTlsAfterPlain)) forgetPage(asset, tool);
  if (sighting.isSideProbe) asset.fieldTimes.sideProbe = at.getTime();
  return sighting;
}
