// An asset has one service for each transport, and is missing once all of them are.
import { dequal as isEqual } from 'dequal';
import { type Transport, TRANSPORTS } from '../../importers/assets/asset-record.js';
import { softwareOf } from '../../importers/assets/shared-fields.js';
import { NO_PORT } from '../../primitives/hosts.js';
import { distinct } from '../../primitives/text.js';
import { earlier, later } from '../../primitives/time.js';
import {
  type AssetRow,
  asStored,
  type DatedAbsence,
  type DatedSighting,
  type KnownService,
  runLengthOf,
  takes,
} from './asset-state.js';

export function servicesOf({ services }: Pick<AssetRow, 'services'>): KnownService[] {
  return services ?? [{ transport: 'TCP' }];
}

function withService(asset: AssetRow, service: KnownService): KnownService[] | null {
  const services = TRANSPORTS.flatMap((transport) =>
    transport === service.transport
      ? asStored(service)
      : servicesOf(asset).filter((each) => each.transport === transport),
  );
  return isEqual(services, [{ transport: 'TCP' }]) ? null : services;
}

function lastOpenTime({ fieldTimes, lastSeenAt }: AssetRow, transport: Transport): number {
  return fieldTimes[`open ${transport}`] ?? lastSeenAt.getTime();
}

/** Changes `asset`, which is a copy of `before`. */
export function mergeService(asset: AssetRow, before: AssetRow, sighting: DatedSighting): void {
  const { service = { transport: 'TCP' }, at, reachedAt } = sighting;
  const { transport, name, product } = service;
  if (!before.services && !before.missingSince && transport === 'TCP' && !name && !product) return;

  const { fieldTimes: times } = asset;
  const { missingSince, closedAt, ...known } = servicesOf(before).find(
    (each) => each.transport === transport,
  ) ?? { transport };
  const sinceClosed = at.getTime() - (times[`closed ${transport}`] ?? 0);
  const isOpenElsewhere =
    Boolean(reachedAt && closedAt) && reachedAt !== closedAt && -sinceClosed <= runLengthOf(sighting);
  const isStillClosed = missingSince !== undefined && sinceClosed <= 0 && !isOpenElsewhere;
  const isDescribed = (name ?? product) && takes(times, `service ${transport}`, at);
  asset.services = withService(before, {
    ...(isDescribed ? service : known),
    ...(isStillClosed && { missingSince, closedAt }),
  });

  if (servicesOf(asset).length > 1) {
    for (const each of servicesOf(before))
      times[`open ${each.transport}`] = lastOpenTime(before, each.transport);
    takes(times, `open ${transport}`, at);
  }
  // A report that was known when the asset went missing does not bring it back.
  if (!isStillClosed && (missingSince !== undefined || at > before.lastSeenAt)) asset.missingSince = null;
}

/** `technologies` and `cpes` hold what is known over TCP, and the software of the other services. */
export function withOtherSoftware(
  field: 'technologies' | 'cpes',
  before: AssetRow,
  after: AssetRow,
): string[] | null | undefined {
  const softwareIn = (asset: AssetRow, isTcp: boolean): string[] =>
    servicesOf(asset).flatMap(
      (service) => ((service.transport === 'TCP') === isTcp && softwareOf(service)[field]) || [],
    );
  const [old, current, overTcp] = [
    softwareIn(before, false),
    softwareIn(after, false),
    softwareIn(after, true),
  ];
  const known = after[field];
  if (!known || (old.length === 0 && current.length === 0)) return known;
  return distinct([
    ...known.filter((each) => !old.includes(each) || overTcp.includes(each)),
    ...current,
  ]).toSorted();
}

export function mergeAbsence(before: AssetRow, absence: DatedAbsence): AssetRow {
  const { transport, at, reachedAt } = absence;
  const known = servicesOf(before).find((each) => each.transport === transport);
  const sinceOpen = at.getTime() - lastOpenTime(before, transport);
  const isOpenElsewhere =
    reachedAt && sinceOpen <= runLengthOf(absence) && before.ips?.some((ip) => ip !== reachedAt);
  if (!known || sinceOpen <= 0 || isOpenElsewhere) return before;

  const asset = { ...before, fieldTimes: { ...before.fieldTimes } };
  const missingSince = earlier(new Date(known.missingSince ?? at), at).toISOString();
  const closedAt = takes(asset.fieldTimes, `closed ${transport}`, at)
    ? (reachedAt ?? known.closedAt)
    : known.closedAt;
  asset.services = withService(before, { ...known, missingSince, closedAt });
  const times = servicesOf(asset).map((service) => service.missingSince);
  if (times.every((time) => time !== undefined)) {
    const allClosedAt = times.map((time) => new Date(time)).reduce(later);
    asset.missingSince = earlier(before.missingSince ?? allClosedAt, allClosedAt);
  }
  // A name that does not exist is no alias, and has no address.
  if (asset.port === NO_PORT) {
    if (takes(asset.fieldTimes, 'cnames', at)) asset.cnames = [];
    if (!asset.isAddress && takes(asset.fieldTimes, 'ips', at)) asset.ips = [];
  }
  return asset;
}
