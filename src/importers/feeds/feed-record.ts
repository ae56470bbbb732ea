// What the feeds say, in one vocabulary. It is stored as JSON, so times are RFC 3339 text.
import type { JsonObject } from '../../primitives/text.js';
import type { Severity } from '../../primitives/vocabulary.js';

export const CVE_STATUSES = ['NEW', 'UNCONFIRMED', 'CONFIRMED', 'MODIFIED', 'REJECTED', 'UNKNOWN'] as const;
export type CveStatus = (typeof CVE_STATUSES)[number];

/** With no bound, it is every version, or versions that the feed does not state in a way that can be read. */
export interface VersionRange {
  atLeast?: string;
  above?: string;
  atMost?: string;
  below?: string;
  /** For one version: it is meant without any update, so that 4.2.8 is not 4.2.8p1. */
  isWithoutUpdate?: boolean;
}

export interface AffectedProduct {
  vendor?: string;
  product: string;
  cpes: string[];
  versions: VersionRange[];
  supplement?: JsonObject;
}

export interface Cvss {
  score?: number;
  /** With its version in front: `3.1/AV:N/…`. */
  vector?: string;
  severity?: Severity;
}

export interface Weakness {
  cweId: string;
  name?: string;
}

export interface Citation {
  url: string;
  source?: string;
  tags: string[];
}

export interface Exploit {
  url: string;
  source?: string;
  addedAt?: string;
}

export interface KevEntry {
  source: string;
  addedAt?: string;
  dueAt?: string;
  isUsedByRansomware?: boolean;
}

export type CveFacts = Partial<{
  name: string;
  description: string;
  impact: string;
  remediation: string;
  vendor: string;
  product: string;
  assignee: string;
  status: CveStatus;
  publishedAt: string;
  modifiedAt: string;
  cvss: Cvss;
  weaknesses: Weakness[];
  citations: Citation[];
  products: AffectedProduct[];
  isKev: boolean;
  kevEntries: KevEntry[];
  // Only a supplement states the rest. Otherwise it follows from the above, or comes from EPSS.
  exploits: Exploit[];
  exploitCount: number;
  hasExploit: boolean;
  hasPatch: boolean;
  isRemote: boolean;
  epssScore: number;
  epssPercentile: number;
  supplement: JsonObject;
}>;

export type FactFeed = 'NVD' | 'CVE_LIST' | 'KEV' | 'SUPPLEMENT';

/** The date of a record that has none. Every dated one is newer. */
export const UNDATED = new Date(0).toISOString();

export interface FactRecord {
  feed: FactFeed;
  id: string;
  datedAt: string;
  facts: CveFacts;
}

export interface KevCatalogue {
  releasedAt: string;
  entries: FactRecord[];
  /** False if an entry could not be read, and so might be any of the CVEs that seem to be gone. */
  isWhole: boolean;
}

/** A catalogue takes effect all at once, so each of its entries leads to the whole. */
export interface KevRecord {
  catalogue: KevCatalogue;
}

export interface EpssRecord {
  feed: 'EPSS';
  id: string;
  datedAt: string;
  score: number;
  percentile?: number;
}

export type FeedRecord = FactRecord | KevRecord | EpssRecord;
