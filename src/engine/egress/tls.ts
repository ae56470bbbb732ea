import { constants } from 'node:crypto';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect, type ConnectionOptions, type SecureVersion, type TLSSocket } from 'node:tls';
import { codeOf, messageOf } from '../../primitives/errors.js';
import { type Endpoint, formatEndpoint, isAddress } from '../../primitives/hosts.js';
import { TlsFailure } from './failures.js';

export interface TlsOptions {
  /** For checks: takes any certificate, TLS 1.0 and weak ciphers. Otherwise Node's defaults verify the peer. */
  acceptsAnyPeer?: boolean;
  serverName?: string;
  minVersion?: SecureVersion;
  maxVersion?: SecureVersion;
  /** By OpenSSL's names. */
  ciphers?: string[];
}

function lenientOptions({ minVersion = 'TLSv1', ciphers = [] }: TlsOptions): ConnectionOptions {
  return {
    rejectUnauthorized: false,
    minVersion,
    ciphers: [...(ciphers.length > 0 ? ciphers : ['ALL', '!aNULL']), '@SECLEVEL=0'].join(':'),
    minDHSize: 512,
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  };
}

export async function startTls(socket: Socket, target: Endpoint, options: TlsOptions): Promise<TLSSocket> {
  const name = options.serverName ?? target.host;
  const secured = connect({
    socket,
    host: target.host,
    servername: isAddress(name) ? undefined : name,
    minVersion: options.minVersion,
    maxVersion: options.maxVersion,
    ciphers: options.ciphers?.join(':') || undefined,
    ...(options.acceptsAnyPeer ? lenientOptions(options) : {}),
  });
  // An error that nobody is waiting for would end the process.
  secured.on('error', () => socket.destroy());
  try {
    await once(secured, 'secureConnect');
    return secured;
  } catch (error) {
    throw new TlsFailure(formatEndpoint(target), codeOf(error) ?? messageOf(error));
  }
}
