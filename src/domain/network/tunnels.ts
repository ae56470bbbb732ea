import type { Tunnel } from '../../db/generated/prisma/client.js';
import { parseProxyUrl } from '../../engine/egress/proxy-url.js';
import { GlacisError, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { egressFor } from './egress.js';

export function listTunnels({ store }: Actor): Promise<Tunnel[]> {
  return store.prisma.tunnel.findMany({ orderBy: { id: 'asc' } });
}

export async function requireTunnel({ store }: Actor, id: string): Promise<Tunnel> {
  const tunnel = await store.prisma.tunnel.findFirst({ where: { id } });
  if (!tunnel) throw notFound('tunnel');
  return tunnel;
}

/** A retest can pick a tunnel by its name, so no two may be alike. */
async function freeName(actor: Actor, wanted: string, ownerId?: string): Promise<string> {
  const name = requireText(wanted, 'name');
  if (
    (await listTunnels(actor)).some(
      (tunnel) => tunnel.id !== ownerId && tunnel.name.toLowerCase() === name.toLowerCase(),
    )
  ) {
    throw new GlacisError('CONFLICT', `The team already has a tunnel named ${excerpt(name)}.`, 'name');
  }
  return name;
}

export async function createTunnel(actor: Actor, input: { name: string; url: string }): Promise<Tunnel> {
  parseProxyUrl(input.url, 'url');
  const name = await freeName(actor, input.name);
  return actor.store.prisma.tunnel.create({
    data: { teamId: actor.teamId, id: newId(), name, url: input.url.trim(), createdAt: new Date() },
  });
}

async function update(actor: Actor, id: string, data: Partial<Tunnel>): Promise<Tunnel> {
  await actor.store.prisma.tunnel.updateMany({ where: { id }, data });
  return requireTunnel(actor, id);
}

export async function renameTunnel(actor: Actor, id: string, name: string): Promise<Tunnel> {
  await requireTunnel(actor, id);
  return update(actor, id, { name: await freeName(actor, name, id) });
}

/** Greets the proxy and logs in. It asks it for no connection. */
export async function checkTunnel(actor: Actor, id: string): Promise<Tunnel> {
  await requireTunnel(actor, id);
  const failure = await (await egressFor(actor.store, { tunnelId: id })).checkProxy();
  return update(actor, id, { checkedAt: new Date(), checkFailure: failure ?? null });
}

export async function deleteTunnel({ store }: Actor, id: string): Promise<number> {
  const { count } = await store.prisma.tunnel.deleteMany({ where: { id } });
  if (count === 0) throw notFound('tunnel');
  return count;
}

export function shownAddress({ url }: Tunnel): string {
  return parseProxyUrl(url).display;
}
