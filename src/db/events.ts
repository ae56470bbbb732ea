// An event only says "look again": whoever hears it reads the news from the tables. So a missed event
// loses nothing, and a slow listener holds nothing in memory.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool, PoolClient } from 'pg';
import { log } from '../primitives/log.js';
import { sql, TEAM, type TeamSql } from './sql.js';

/** A trigger publishes `finding-change` for every row of history. */
export type Topic = 'retest' | 'finding-change' | 'scan';

/** Heard by every server, once the transaction commits. */
export async function publish(tx: TeamSql, topic: Topic, ...ids: string[]): Promise<void> {
  await tx.query(
    sql`SELECT pg_notify('glacis', concat_ws(' ', ${TEAM}::text, ${topic}::text, id)) FROM unnest(${ids}::text[]) id`,
  );
}

export interface Events {
  /** With an id, only for events about that. Returns what stops it. */
  listen(teamId: string, topic: Topic, id: string | undefined, onEvent: () => void): () => void;
  close(): Promise<void>;
}

const RECONNECT_AFTER_MS = 1000;

export function openEvents(pool: Pool): Events {
  const emitter = new EventEmitter().setMaxListeners(0);
  const closing = new AbortController();
  let listening: Promise<void> | undefined;

  async function listenOn(client: PoolClient): Promise<void> {
    client.on('notification', ({ channel, payload = '' }) => {
      const [teamId, topic, id] = payload.split(' ');
      if (channel !== 'glacis') return;
      emitter.emit(`${teamId} ${topic}`);
      if (id) emitter.emit(payload);
    });
    const lost = once(client, 'end', { signal: closing.signal });
    lost.catch(() => {});
    await client.query('LISTEN glacis');
    // Anything may have happened while nobody was listening.
    for (const name of emitter.eventNames()) emitter.emit(name);
    await lost;
  }

  async function keepListening(): Promise<void> {
    while (!closing.signal.aborted) {
      try {
        const client = await pool.connect();
        await listenOn(client).finally(() => client.release(true));
      } catch (err) {
        if (!closing.signal.aborted) log.warn({ err }, 'lost the connection that listens for events');
      }
      await sleep(RECONNECT_AFTER_MS, undefined, { signal: closing.signal }).catch(() => {});
    }
  }

  return {
    listen(teamId, topic, id, onEvent) {
      const name = [teamId, topic, id].filter(Boolean).join(' ');
      emitter.on(name, onEvent);
      listening ??= keepListening();
      return () => emitter.off(name, onEvent);
    },
    async close() {
      closing.abort();
      await listening;
    },
  };
}
