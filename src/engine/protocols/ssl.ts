import { TLSSocket } from 'node:tls';
import { formatEndpoint } from '../../primitives/hosts.js';
import { fromText } from '../bytes.js';
import type { Value } from '../dsl/values.js';
import { TlsFailure } from '../egress/failures.js';
import type { TlsOptions } from '../egress/tls.js';
import type { Observed, Run, Step } from '../run.js';
import { withPort } from '../target.js';
import type { SslBlock } from '../template/model.js';
import { TLS_VERSIONS } from '../template/parse-ssl.js';
import { type Summary, summarizeCertificate } from './certificate.js';
import { parseAddress, portOfFinding, runEach } from './steps.js';

type Address = ReturnType<typeof parseAddress>;

const DEFAULT_PORT = 443;
/** Failures that the server chose, unlike those where our side gave up. */
const SERVER_REFUSAL =
  /ALERT_(?:PROTOCOL_VERSION|HANDSHAKE_FAILURE|INSUFFICIENT_SECURITY)|UNSUPPORTED_PROTOCOL|ECONNRESET/;

async function handshake(run: Run, endpoint: Address, options: TlsOptions): Promise<Summary> {
  const { socket, address } = await run.dialer.connect(endpoint, { ...options, acceptsAnyPeer: true });
  try {
    if (!(socket instanceof TLSSocket)) throw new Error('the connection is not TLS');
    return {
      host: endpoint.host,
      ip: address ?? '',
      port: String(endpoint.port),
      sni: endpoint.host,
      probe_status: true,
      tls_version: [...TLS_VERSIONS].find(([, version]) => version === socket.getProtocol())?.[0],
      cipher: socket.getCipher().standardName,
      ...summarizeCertificate(socket.getPeerCertificate(true), endpoint.host),
    };
  } finally {
    socket.destroy();
  }
}

/** Undefined if a healthy server turns down the versions or ciphers that the block offers, which is the fix. */
async function offer(
  run: Run,
  endpoint: Address,
  { minVersion, maxVersion, ciphers }: SslBlock,
): Promise<Summary | undefined> {
  // TLS 1.3 has suites of its own, and would succeed whatever older ones are offered.
  const isBeforeTls13 = ciphers.length > 0 && !ciphers.some((name) => name.startsWith('TLS_'));
  const options = { minVersion, maxVersion: maxVersion ?? (isBeforeTls13 ? 'TLSv1.2' : undefined), ciphers };
  const isNarrow = minVersion !== undefined || options.maxVersion !== undefined || ciphers.length > 0;
  const tryOffer = (): Promise<Summary | undefined> =>
    handshake(run, endpoint, options).catch((error: unknown) => {
      if (isNarrow && error instanceof TlsFailure && SERVER_REFUSAL.test(error.code)) return undefined;
      throw error;
    });
  const summary = await tryOffer();
  if (summary) return summary;
  // A broken server refuses too, and a flaky one refuses once. So try an ordinary handshake, then ours again.
  await handshake(run, endpoint, {});
  return tryOffer();
}

function asValue(field: NonNullable<Summary[string]>): Value {
  if (Array.isArray(field)) return field.map(fromText);
  // As Go prints a struct.
  if (typeof field === 'object') return `{${Object.values(field).join(' ')}}`;
  return typeof field === 'string' ? fromText(field) : field;
}

async function exchange(run: Run, step: Step, block: SslBlock): Promise<Observed | undefined> {
  const text = await run.renderText(step, block.address);
  const endpoint = parseAddress(text);
  const matchedAt = formatEndpoint(endpoint);
  const summary = await offer(run, endpoint, block);
  if (!summary) {
    run.lastExchange = { matchedAt, response: 'The server refused the offered TLS versions and ciphers.' };
    return undefined;
  }
  // False and empty fields are absent.
  const present = Object.entries(summary).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value,
  );
  const response = JSON.stringify(Object.fromEntries(present));
  const fields = new Map<string, Value>([
    ['ip', ''],
    ['response', fromText(response)],
    ['matched', matchedAt],
  ]);
  for (const [name, value = ''] of present) fields.set(name, asValue(value));
  return run.observe(step, {
    fields,
    matchedAt,
    ip: (typeof summary.ip === 'string' && summary.ip) || undefined,
    response,
  });
}

export function runSslBlock(run: Run, block: SslBlock): Promise<boolean> {
  const { port = DEFAULT_PORT, hasExplicitPort } = run.target;
  const target = withPort(run.target, portOfFinding(run) ?? (hasExplicitPort ? port : DEFAULT_PORT));
  return runEach(run, block.combinations, (payloads) => exchange(run, { block, target, payloads }, block));
}
