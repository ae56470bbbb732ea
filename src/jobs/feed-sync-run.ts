import type { Actor } from '../domain/access/actor.js';
import type { SyncedFeed } from '../domain/feeds/sync-requests.js';
import type { JsonObject } from '../primitives/text.js';
import type { ProxyVariables } from './feed-proxies.js';

/** Errors name the setting and never the address, which may hold a mirror's token. */
export interface FeedAddress {
  setting: string;
  url: string;
}

export interface FeedSettings {
  isDaily: boolean;
  /** A feed without one is turned off. */
  addresses: Record<SyncedFeed | 'CVE_CHANGES', FeedAddress | undefined>;
  nvdKey?: string;
  /** Between two requests to NVD, and before the first retry of any request. */
  pauseMs: number;
  proxyVariables: ProxyVariables;
}

/** One sync of one feed. */
export interface SyncRun {
  actor: Actor;
  settings: FeedSettings;
  address: FeedAddress;
  signal: AbortSignal;
  /** What the last run saved, if it used the same address. */
  cursor: JsonObject;
  /** Call it once all that the cursor covers is stored. */
  save(cursor: JsonObject, message?: string): Promise<void>;
  /** What its summary should add. */
  notes: string[];
}

/** Gives the receipts of what it loaded. */
export type Sync = (run: SyncRun) => Promise<string[]>;
