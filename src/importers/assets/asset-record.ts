import type { Optional } from '../../primitives/collections.js';
import type { Endpoint } from '../../primitives/hosts.js';
import type { JsonObject } from '../../primitives/text.js';
import type { AssetType } from '../../primitives/vocabulary.js';

export interface AutonomousSystem {
  number?: string;
  name?: string;
  country?: string;
  ranges: string[];
}

export interface Certificate {
  serialNumber?: string;
  subjectCommonName?: string;
  subjectAlternativeNames: string[];
  subjectOrganization?: string;
  issuerOrganization?: string;
  notBefore?: string;
  notAfter?: string;
  isExpired: boolean;
  isSelfSigned: boolean;
  isMismatched: boolean;
  isRevoked: boolean;
  isUntrusted: boolean;
}

/** What a tool can say about an asset. A field that it leaves out says nothing. */
export interface AssetFacts {
  domain?: string;
  scheme?: string;
  ips?: string[];
  cnames?: string[];
  statusCode?: number;
  chainStatusCodes?: number[];
  contentLength?: number;
  title?: string;
  webserver?: string;
  method?: string;
  redirectLocation?: string;
  technologies?: string[];
  technologyDetails?: JsonObject;
  cpes?: string[];
  favicon?: string;
  faviconBody?: string;
  screenshotPath?: string;
  body?: string;
  cdnName?: string;
  asn?: AutonomousSystem;
  tls?: Certificate;
  sources?: string[];
}

export const TRANSPORTS = ['TCP', 'UDP', 'SCTP'] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** What listens on a port, over one transport. */
export interface Service {
  transport: Transport;
  name?: string;
  product?: string;
  version?: string;
  cpes?: string[];
}

interface Report {
  tool: string;
  host: string;
  seenAt?: Date;
  /** The one address at which the host was tried. `facts.ips` is for a tool that lists them all. */
  reachedAt?: string;
}

/** One tool's report of one asset. */
export interface Sighting extends Report, Endpoint {
  type: AssetType;
  /** Null says that the asset no longer has it. */
  facts: Optional<AssetFacts>;
  /** If it is left out, the port is TCP. */
  service?: Service;
  /** It asked for another page than the site's root. */
  isSideProbe?: boolean;
  /** It repeats an export of Glacis's, which may say less than the asset that it was made from. */
  isCopy?: boolean;
  /** What the tool reported that is not among the facts. */
  details?: JsonObject;
}

/** A tool's report that some of a host's ports are closed, or that its name does not exist. It creates no asset. */
export interface Absence extends Report {
  transport: Transport;
  covers(port: number): boolean;
}

/** A line or an nmap host. It names several assets when it lists several ports. */
export type AssetRecord = (Sighting | Absence)[];
