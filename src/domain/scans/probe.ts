// Asks one known asset what it is now: its DNS records, its certificate and its front page.
import { randomInt } from 'node:crypto';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import dnsPacket, { type Answer } from 'dns-packet';
import { decodeHTML } from 'entities';
import type { Asset } from '../../db/generated/prisma/client.js';
import { toText } from '../../engine/bytes.js';
import type { Egress } from '../../engine/egress.js';
import { authorityOf, formatHead, headerValues, type Origin } from '../../engine/http/message.js';
import { readResponse } from '../../engine/http/read-response.js';
import { summarizeCertificate } from '../../engine/protocols/certificate.js';
import { statusOf } from '../../engine/protocols/dns-text.js';
import { msFromNow, SocketReader } from '../../engine/socket-reader.js';
import type { AssetFacts } from '../../importers/assets/asset-record.js';
import { readAddresses, readCertificate, readNames } from '../../importers/assets/shared-fields.js';
import { maskUrls } from '../../importers/mask-parameters.js';
import type { Optional } from '../../primitives/collections.js';
import { messageOf } from '../../primitives/errors.js';
import { formatEndpoint, isAddress, NO_PORT } from '../../primitives/hosts.js';
import { storableText } from '../../primitives/text.js';

type ProbedAsset = Pick<Asset, 'host' | 'port' | 'scheme' | 'tls'>;

/** Null says that the asset no longer has it. */
type Facts = Optional<AssetFacts>;

const PAGE_BYTES = 256 * 1024;
const PAGE_MS = 10_000;
const TEXT_LENGTH = 1000;

/** Other ports get no HTTP request unless they are known to speak it: a printer would print one. */
const WEB_PORTS: Record<number, Origin['scheme']> = {
  80: 'http',
  8000: 'http',
  8080: 'http',
  443: 'https',
  8443: 'https',
};

async function recordsOf(
  host: string,
  type: 'A' | 'AAAA',
  egress: Egress,
  signal: AbortSignal,
): Promise<Answer[]> {
  const id = randomInt(0x10000);
  const query = dnsPacket.encode({
    type: 'query',
    id,
    flags: dnsPacket.RECURSION_DESIRED,
    questions: [{ name: host, type }],
  });
  const packet = dnsPacket.decode(await egress.askDns(host, query, signal));
  const status = packet.id === id ? statusOf(packet) : 'another question';
  if (status !== 'NOERROR') throw new Error(`The DNS resolver answered ${status} for ${host}.`);
  return packet.answers ?? [];
}

async function probeName(host: string, egress: Egress, signal: AbortSignal): Promise<Facts> {
  const records = (
    await Promise.all([recordsOf(host, 'A', egress, signal), recordsOf(host, 'AAAA', egress, signal)])
  ).flat();
  if (records.length === 0) throw new Error(`${host} has no address.`);
  const dataOf = (...types: string[]): unknown[] => [
    ...new Set(
      records.flatMap((record) => (types.includes(record.type) && 'data' in record ? [record.data] : [])),
    ),
  ];
  return { ips: readAddresses(dataOf('A', 'AAAA')) ?? [], cnames: readNames(dataOf('CNAME')) ?? [] };
}

function shown(text: string | undefined): string | null {
  return storableText((text ?? '').replaceAll(/\s+/g, ' ').trim().slice(0, TEXT_LENGTH)) || null;
}

async function probePage(socket: Socket, origin: Origin): Promise<Facts> {
  const reader = new SocketReader(socket);
  socket.write(
    formatHead('GET / HTTP/1.1', [
      ['Host', authorityOf(origin)],
      ['User-Agent', 'Glacis'],
      ['Accept', '*/*'],
      ['Accept-Encoding', 'identity'],
      ['Connection', 'close'],
    ]),
  );
  const response = await readResponse(reader, {
    isHeadRequest: false,
    limit: PAGE_BYTES,
    until: msFromNow(PAGE_MS),
  });
  if (!response) throw new Error(`${formatEndpoint(origin)} gave no HTTP response.`);
  const header = (name: string): string | null =>
    shown(toText(headerValues(response.headers, name)[0] ?? ''));
  const { bytes, flaw } = response.body;
  const title = decodeHTML(/<title\b[^<>]{0,200}>([^<]*)/i.exec(toText(bytes))?.[1] ?? '');
  const location = header('location');
  const isWholePage = !flaw && !header('content-encoding');
  return {
    scheme: origin.scheme,
    method: 'GET',
    statusCode: response.status,
    // A page that was not read whole says nothing against the title or size already known.
    title: shown(title) ?? (isWholePage ? null : undefined),
    contentLength: isWholePage ? bytes.length : undefined,
    webserver: header('server'),
    redirectLocation: location && maskUrls(location),
  };
}

async function probePort(
  asset: ProbedAsset,
  port: number,
  egress: Egress,
  signal: AbortSignal,
): Promise<Facts> {
  const { host } = asset;
  const scheme = asset.scheme === 'http' || asset.scheme === 'https' ? asset.scheme : WEB_PORTS[port];
  const usesTls = scheme ? scheme === 'https' : asset.tls !== null;
  const { socket } = await egress.connect({
    host,
    port,
    tls: usesTls ? { acceptsAnyPeer: true } : undefined,
    signal,
  });
  try {
    const tls =
      socket instanceof TLSSocket
        ? readCertificate(summarizeCertificate(socket.getPeerCertificate(true), host))
        : undefined;
    return { tls, ...(scheme && (await probePage(socket, { scheme, host, port }))) };
  } finally {
    socket.destroy();
  }
}

/** Gives what the asset showed, or else why it showed nothing. Never throws. */
export async function probeAsset(
  asset: ProbedAsset,
  egressOf: () => Egress,
  signal: AbortSignal,
): Promise<{ facts?: Facts; problem?: string }> {
  const { host, port } = asset;
  try {
    const egress = egressOf();
    if (port === NO_PORT && isAddress(host))
      return { problem: 'An address without a port cannot be probed.' };
    if (port === NO_PORT && egress.usesProxy)
      return { problem: 'A name without a port cannot be probed through a tunnel.' };
    if (port === NO_PORT) return { facts: await probeName(host, egress, signal) };
    const service = await probePort(asset, port, egress, signal);
    // The service has answered, so it was seen even if its name is in no DNS zone.
    // Through a tunnel, our own resolver may know the name as another machine's.
    const names =
      isAddress(host) || egress.usesProxy ? {} : await probeName(host, egress, signal).catch(() => ({}));
    return { facts: { ...service, ...names } };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
