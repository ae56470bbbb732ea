import type { Verdict } from '../primitives/vocabulary.js';

/** What is kept of an answer, to tell one page from another. Plain JSON. */
export interface Page {
  status: number;
  title?: string;
  /** The `Server` header. */
  server?: string;
  /** Where it redirects to. */
  location?: string;
  /** The names of the signs that it bore. */
  signs?: string[];
  /** Of the start of its body. */
  digest?: string;
}

/** How a site's root answered when a finding last matched. */
export interface Baseline extends Page {
  madeUpPath?: Page;
}

/** A finding and its latest match, masked as stored. What is absent is not weighed. */
export interface RetestedFinding {
  templateId?: string;
  name?: string;
  /** Where the scanner had the template. */
  templatePath?: string;
  matcherName?: string;
  extractorName?: string;
  /** The path that is part of the finding's identity. */
  path?: string;
  matchedAt?: string;
  ip?: string;
  /** The path of the scan's input, as the scanner reported it. A payload named `path` overwrites it there. */
  scannedPath?: string;
  evidenceRequest?: string;
  evidenceResponse?: string;
  curlCommand?: string;
  baseline?: Baseline;
}

export interface CheckRequest {
  source: string;
  /** Set if the source is a library's, found by the finding's template id, rather than the scanner's own. */
  library?: { path?: string };
  /** A URL, `host:port` or host. */
  target: string;
  finding?: RetestedFinding;
  allowIntrusive: boolean;
  /** Nobody asked for this retest. */
  isAutomatic?: boolean;
  /** Whether a miss would close the finding, and so must repeat. True unless stated. */
  wouldClose?: boolean;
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

export const CONTROL_NAMES = ['CHECK_WORKS', 'SAME_QUESTION', 'APPLICATION_ANSWERED', 'REPEATS'] as const;
export type ControlName = (typeof CONTROL_NAMES)[number];

export interface Control {
  name: ControlName;
  outcome: 'HELD' | 'FAILED' | 'SKIPPED';
  detail: string;
}

export interface Judgement {
  verdict: Verdict;
  /** Set unless the verdict is STILL_PRESENT. */
  reason?: string;
  /** All four for a miss that was weighed, in order. None for a hit or an unsupported template. */
  controls: Control[];
}

export type Absence = 'PORT_REFUSED' | 'NO_SUCH_NAME';

export interface CheckResult extends Judgement {
  /** The finding's own, best evidence first. Without a finding, all. */
  hits: CheckHit[];
  lastExchange?: CheckExchange;
  /** Requests attempted, with redirects, scheme probes, repeats and control requests. */
  requestCount: number;
  /** Under other names or at other paths, with any verdict. Each is a finding of its own. */
  otherHits: CheckHit[];
  /** Taken when an http finding still matches. */
  baseline?: Baseline;
  /** The target accepted a connection. */
  wasReached: boolean;
  /** The finding's port or name is not there. Only with INCONCLUSIVE. */
  absence?: Absence;
}
