// The control of a wait: Glacis calls back as a target would, and must hear itself.
import { lookup, Resolver } from 'node:dns/promises';
import type { Callback, CallbackServer, CallbackWait } from '../check-types.js';
import { unlessAborted } from '../deadline.js';
import { CHECK_LIMITS } from '../limits.js';
import { bracketed } from '../target.js';
import { newLabel } from './interactsh.js';

type Session = Pick<CallbackWait, 'registration' | 'isHttpOnly'>;

/** With a port in it, a command such as `nslookup` could not take the name. */
export function callbackHostOf({ url }: CallbackServer, { isHttpOnly }: Session, label: string): string {
  return `${label}.${new URL(url)[isHttpOnly ? 'host' : 'hostname']}`;
}

async function addressOf({ dnsServer }: CallbackServer, name: string): Promise<string | undefined> {
  if (!dnsServer) return (await lookup(name)).address;
  const resolver = new Resolver({ timeout: CHECK_LIMITS.dnsMs, tries: 2 });
  resolver.setServers([dnsServer]);
  return (await resolver.resolve4(name))[0];
}

async function callBack(server: CallbackServer, session: Session, label: string): Promise<void> {
  const signal = AbortSignal.timeout(CHECK_LIMITS.controlMs);
  const { host, hostname, port } = new URL(`http://${callbackHostOf(server, session, label)}`);
  const address = await unlessAborted(addressOf(server, hostname), signal);
  if (!address || !session.isHttpOnly) return;
  const { request } = await import('undici');
  const { body } = await request(`http://${bracketed(address)}:${port || 80}/`, {
    headers: { host },
    reset: true,
    signal,
  });
  await body.dump();
}

/** Gives its label. A failure shows when it does not come back. */
export async function sendOwnCallback(server: CallbackServer, session: Session): Promise<string> {
  const label = newLabel(session.registration);
  await callBack(server, session, label).catch(() => {});
  return label;
}

/** Every callback starts with a lookup of its name, so a server that hears ours would hear the target's. */
export function isOwnCallbackAmong(callbacks: Callback[], { ownLabels, isHttpOnly }: CallbackWait): boolean {
  return callbacks.some(
    ({ label, protocol }) => label === ownLabels.at(-1) && (protocol === 'dns' || isHttpOnly),
  );
}
