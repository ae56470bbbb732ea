import type { Tunnel } from '../../db/generated/prisma/client.js';
import type { TeamDb } from '../../db/team-store.js';
import { GlacisError, notFound } from '../../primitives/errors.js';
import { newId } from '../../primitives/ids.js';
import { excerpt, requireText } from '../../primitives/text.js';
import type { Actor } from '../access/actor.js';
import { transactional, type Tx, write } from '../access/transaction.js';
import { egressFor } from './egress.js';
import { requireUnpaused } from './pause.js';
import { shownProxy, toStoredProxy } from './stored-proxy.js';

export function listTunnels({ store }: Actor): Promise<Tunnel[]> {
  return store.prisma.tunnel.findMany({ orderBy: { id: 'asc' } });
}

export async function requireTunnel({ prisma }: TeamDb, id: string): Promise<Tunnel> {
  const tunnel = await prisma.tunnel.findFirst({ where: { id } });
  if (!tunnel) throw notFound('tunnel');
  return tunnel;
}

/** A retest can pick a tunnel by its name, so no two may be alike. */
async function freeName({ prisma }: Tx, wanted: string, ownerId?: string): Promise<string> {
  const name = requireText(wanted, 'name');
  const others = await prisma.tunnel.findMany({ where: { id: { not: ownerId } } });
  if (others.some((tunnel) => tunnel.name.toLowerCase() === name.toLowerCase())) {
    throw new GlacisError('CONFLICT', `The team already has a tunnel named ${excerpt(name)}.`, 'name');
  }
  return name;
}

export const createTunnel = transactional(
  async (tx, input: { name: string; url: string }): Promise<Tunnel> => {
    const url = toStoredProxy(tx.secretKeys, input.url, 'url');
    const name = await freeName(tx, input.name);
    return tx.prisma.tunnel.create({
      data: { teamId: tx.teamId, id: newId(), name, url, createdAt: tx.now },
    });
  },
);

async function update(tx: Tx, id: string, data: Partial<Tunnel>): Promise<Tunnel> {
  await tx.prisma.tunnel.updateMany({ where: { id }, data });
  return requireTunnel(tx, id);
}

export const renameTunnel = transactional(async (tx, id: string, name: string): Promise<Tunnel> => {
  await requireTunnel(tx, id);
  return update(tx, id, { name: await freeName(tx, name, id) });
});

/** Findings, scans and enumerations that remember the tunnel keep it. */
export const setTunnelUrl = transactional(async (tx, id: string, url: string): Promise<Tunnel> => {
  await requireTunnel(tx, id);
  return update(tx, id, {
    url: toStoredProxy(tx.secretKeys, url, 'url'),
    checkedAt: null,
    checkFailure: null,
  });
});

/** Greets the proxy and logs in. It asks it for no connection. */
export async function checkTunnel(actor: Actor, id: string): Promise<Tunnel> {
  await requireTunnel(actor.store, id);
  await requireUnpaused(actor.store);
  const failure = await (await egressFor(actor.store, { tunnelId: id })).checkProxy();
  return write(actor, (tx) => update(tx, id, { checkedAt: tx.now, checkFailure: failure ?? null }));
}

export const deleteTunnel = transactional(async ({ prisma }, id: string): Promise<number> => {
  const { count } = await prisma.tunnel.deleteMany({ where: { id } });
  if (count === 0) throw notFound('tunnel');
  return count;
});

export function shownAddress({ url }: Tunnel): string {
  return shownProxy(url).display;
}
