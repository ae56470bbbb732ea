import type { Verdict } from '../primitives/vocabulary.js';

export interface RetestedFinding {
  matcherName?: string;
  extractorName?: string;
  matchedAt?: string;
  /** The path of the scan's input, as the scanner reported it. A payload named `path` overwrites it there. */
  scannedPath?: string;
  /** Its stored request had masked authorization, cookie or API-key headers. */
  hadCredentials: boolean;
  /** That request, masked. It shows which of those headers the retest lacks. */
  evidenceRequest?: string;
  /** Enough of its stored response to show which headers it had. */
  evidenceResponseStart?: string;
}

export interface CheckRequest {
  source: string;
  /** A URL, `host:port` or host. */
  target: string;
  finding?: RetestedFinding;
  allowIntrusive: boolean;
  signal?: AbortSignal;
}

/** Not masked. */
export interface CheckExchange {
  matchedAt: string;
  ip?: string;
  request?: string;
  response?: string;
}

export interface CheckHit extends CheckExchange {
  protocol: string;
  matcherName?: string;
  extractorName?: string;
  extractedResults: string[];
  curlCommand?: string;
}

export interface CheckResult {
  verdict: Verdict;
  /** Set unless the verdict is STILL_PRESENT. */
  reason?: string;
  /** A finding's own come first. Other names may have hit under any verdict. */
  hits: CheckHit[];
  lastExchange?: CheckExchange;
  /** Requests attempted, with redirects, scheme probes and control requests. */
  requestCount: number;
}
