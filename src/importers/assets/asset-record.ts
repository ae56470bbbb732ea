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

/** One tool's report of one asset. */
export interface Sighting extends Endpoint {
  tool: string;
  type: AssetType;
  seenAt?: Date;
  facts: AssetFacts;
  /** What the tool reported that is not among the facts. */
  details?: JsonObject;
}

/** A line or an nmap host. It names several assets when it lists several ports. */
export type AssetRecord = Sighting[];
