// A name may be served from several addresses, and most tools report one at a time. The reports of one run add up,
// and a later run replaces them. These functions change the asset that they are given.
import { distinct } from '../../primitives/text.js';
import {
  type AssetRow,
  asStored,
  type DatedSighting,
  type KnownCertificate,
  runLengthOf,
  takes,
} from './asset-state.js';

function forgetTimes(
  { fieldTimes }: AssetRow,
  field: string,
  isKept: (address: string, time: number) => boolean,
): void {
  const prefix = `${field} `;
  for (const key of Object.keys(fieldTimes))
    if (key.startsWith(prefix) && !isKept(key.slice(prefix.length), fieldTimes[key] ?? 0))
      delete fieldTimes[key];
}

function ofLatestRun<Item>(items: Item[], timeOf: (item: Item) => number, sighting: DatedSighting): Item[] {
  const start = items.reduce((latest, item) => Math.max(latest, timeOf(item)), 0) - runLengthOf(sighting);
  return items.filter((item) => timeOf(item) >= start);
}

export function mergeAddresses(asset: AssetRow, sighting: DatedSighting): void {
  const {
    facts: { ips: listed },
    reachedAt,
    at,
    tool,
  } = sighting;
  const { fieldTimes: times } = asset;
  if (asset.isAddress || at.getTime() < (times.ips ?? 0)) return;
  const known = asset.ips ?? [];
  const reachedTime = (address: string): number | undefined => times[`ips ${address}`];
  let ips: string[];
  let isConfirmed: boolean;
  if (listed) {
    times.ips = at.getTime();
    forgetTimes(asset, 'ips', (_address, time) => time > at.getTime());
    ips = distinct([...listed, ...known.filter(reachedTime)]);
    isConfirmed = ips.length === listed.length;
  } else if (reachedAt) {
    // One address of a resolver's list says nothing against the others. Nor does the one at which a check matched.
    isConfirmed =
      known.includes(reachedAt) &&
      (tool === 'nuclei' || !known.every((each) => each === reachedAt || reachedTime(each)));
    takes(times, `ips ${reachedAt}`, at);
    ips = known.includes(reachedAt) ? known : [...known, reachedAt];
  } else {
    return;
  }
  const current = isConfirmed
    ? ips
    : ofLatestRun(ips, (address) => reachedTime(address) ?? times.ips ?? 0, sighting);
  if (current.length < ips.length) forgetTimes(asset, 'ips', (address) => current.includes(address));
  asset.ips = current.toSorted();
}

function byExpiry(first: KnownCertificate, second: KnownCertificate): number {
  const [left, right] = [first, second].map(({ notAfter = '~', address }) => `${notAfter} ${address}`);
  return Number((left ?? '') > (right ?? '')) - Number((left ?? '') < (right ?? ''));
}

/** Each address has its newest certificate, and the asset shows the one that expires first. */
export function mergeCertificate(asset: AssetRow, sighting: DatedSighting): void {
  const {
    facts: { tls },
    reachedAt: address,
    at,
  } = sighting;
  const { fieldTimes: times } = asset;
  if (!tls || at.getTime() < (times.tls ?? 0) || !takes(times, address ? `tls ${address}` : 'tls', at))
    return;
  if (!asset.tls) {
    asset.tls = asStored({ ...tls, address });
    return;
  }
  const timeOf = (certificate: KnownCertificate): number =>
    times[certificate.address ? `tls ${certificate.address}` : 'tls'] ?? 0;
  // A certificate without an address stands for all of them.
  const others = [asset.tls, ...(asset.otherCertificates ?? [])].filter(
    (other) => other.address && other.address !== address && (address ?? timeOf(other) > at.getTime()),
  );
  const candidates = !address && others.length > 0 ? others : [...others, asStored({ ...tls, address })];
  const current = ofLatestRun(candidates, timeOf, sighting).toSorted(byExpiry);
  forgetTimes(asset, 'tls', (each) => current.some((certificate) => certificate.address === each));
  asset.tls = current[0];
  asset.otherCertificates = current.length > 1 ? current.slice(1) : null;
}
