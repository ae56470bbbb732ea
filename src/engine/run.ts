import { randomUUID } from 'node:crypto';
import { excerpt } from '../primitives/text.js';
import { type Bytes, toText } from './bytes.js';
import type { CheckExchange, CheckHit, CheckRequest, RetestedFinding } from './check-types.js';
import type { Values } from './dsl/values.js';
import type { Egress } from './egress.js';
import { LackingNames } from './lacking-names.js';
import { CHECK_LIMITS } from './limits.js';
import type { Outcome } from './matching/apply-operators.js';
import type { Bindings } from './matching/bindings.js';
import { offThread } from './matching/pool.js';
import { Doubt } from './problems.js';
import { isOwnResult, isSatisfied, type Result, resultsOf } from './results.js';
import { type Target, targetVariables } from './target.js';
import { prefixesOf } from './template/known-names.js';
import type { Block, Pair, Template } from './template/model.js';

/** One request's place in a check. */
export interface Step {
  block: Block;
  target: Target;
  payloads: Pair[];
  /** `body_1`, `status_code_2` and so on, of the requests sent with these payloads. */
  numbered?: Values;
}

export interface Observation extends CheckExchange {
  /** The response's variables. */
  fields: Values;
  curlCommand?: string;
}

export interface Observed {
  outcome: Outcome;
  isSatisfied: boolean;
  /** Satisfied, and not merely by a name other than the finding's. */
  isSettled: boolean;
  /** Whether `stop-at-first-match` ends the block here. */
  endsBlock: boolean;
}

const PART_ALIASES: Record<Block['protocol'], Record<string, string>> = {
  http: { '': 'body', header: 'all_headers' },
  tcp: { '': 'data', body: 'data', all: 'data' },
  ssl: { '': 'response', body: 'response', all: 'response' },
  dns: { '': 'raw', body: 'raw', all: 'raw' },
};

export class UnresolvedMarker extends Doubt {
  constructor(marker: Bytes) {
    super(
      `${excerpt(toText(marker))} has no value, so the check was not completed. Either an earlier response lacked what the template extracts, as after a fix or a failed login, or the template needs a variable from outside. Check by hand.`,
    );
  }
}

export function asEvidence(bytes: Bytes): string {
  return toText(bytes.slice(0, CHECK_LIMITS.evidenceBytes));
}

/** The state of one check, which all its blocks share. */
export class Run {
  readonly ownHits: CheckHit[] = [];
  readonly otherHits: CheckHit[] = [];
  /** Each of them keeps a non-match from meaning "fixed". */
  readonly doubts: string[] = [];
  readonly finding?: RetestedFinding;
  lastExchange?: CheckExchange;
  requestCount = 0;

  private readonly seed = randomUUID();
  private readonly now = Math.floor(Date.now() / 1000);
  /** Extracted values, and the fields of earlier responses. */
  private readonly remembered: Values = new Map();
  private readonly lacking: LackingNames;

  constructor(
    private readonly request: CheckRequest,
    readonly template: Template,
    readonly target: Target,
    readonly egress: Egress,
    readonly signal: AbortSignal,
  ) {
    this.finding = request.finding;
    this.lacking = new LackingNames(template, request.finding);
  }

  get firstDoubt(): string | undefined {
    const name = this.lacking.first;
    return this.doubts[0] ?? (name && new UnresolvedMarker(`{{${name}}}`).message);
  }

  countRequest(): void {
    if (this.requestCount >= CHECK_LIMITS.requests) {
      throw new Doubt(
        `The check reached its limit of ${CHECK_LIMITS.requests} requests. Run it with your scanner.`,
      );
    }
    this.requestCount += 1;
  }

  /** Notes a failed request and goes on, since a later one may still hit. */
  async attempt<Value>(work: () => Promise<Value>): Promise<Value | Doubt> {
    try {
      return await work();
    } catch (error) {
      this.signal.throwIfAborted();
      if (!(error instanceof Doubt)) throw error;
      this.doubts.push(error.message);
      return error;
    }
  }

  /** Whether the template could read this variable. Responses are large, so only such ones are kept. */
  mentions(name: string): boolean {
    return this.request.source.includes(name);
  }

  remember(name: string, value: Bytes): void {
    this.remembered.set(name, value);
  }

  /** Fills in markers. */
  async render(step: Step, texts: Bytes[]): Promise<Bytes[]> {
    const bindings = this.bindings(step);
    const rendered = await offThread('renderTexts', { texts, bindings }, this);
    const [marker] = rendered.flatMap(({ unresolved }) => unresolved);
    if (marker && !bindings.allowsUnresolved) throw new UnresolvedMarker(marker.source);
    return rendered.map(({ text }) => text);
  }

  /** Runs the block's extractors and matchers, and keeps the extracted variables. */
  async apply(step: Step, fields: Values): Promise<Outcome> {
    const { operators, protocol } = step.block;
    const bindings = this.bindings(
      step,
      new Map([...fields, ['type', protocol], ['template-id', this.template.id]]),
    );
    const outcome = await offThread(
      'applyOperators',
      { operators, bindings, partAliases: PART_ALIASES[protocol] },
      this,
    );
    for (const [name, value] of outcome.variables) this.remember(name, value);
    return outcome;
  }

  /** Matches one response, and records what it shows. */
  async observe(step: Step, observation: Observation): Promise<Observed> {
    const { block } = step;
    const { fields, matchedAt, ip, request, response } = observation;
    this.lastExchange = { matchedAt, ip, request, response };
    for (const prefix of prefixesOf(block).filter((start) => this.mentions(start))) {
      for (const [name, value] of fields)
        if (this.mentions(prefix + name)) this.remembered.set(prefix + name, value);
    }
    const outcome = await this.apply(step, fields);
    this.lacking.note(block, fields, outcome);

    const results = resultsOf(block.operators, outcome, this.finding);
    for (const result of results) this.record(block, result, observation);
    const satisfied = isSatisfied(block.operators, outcome);
    // Another name's hit must not end the search for the finding's own.
    const isSettled = satisfied && (results.length === 0 || this.ownHits.length > 0);
    const endsBlock = block.stopsAtFirstMatch && block.operators.matchers.length > 0 && isSettled;
    return { outcome, isSatisfied: satisfied, isSettled, endsBlock };
  }

  private record(block: Block, result: Result, { fields: _fields, ...exchange }: Observation): void {
    const hits = isOwnResult(result, this.finding) ? this.ownHits : this.otherHits;
    const hit: CheckHit = {
      ...exchange,
      protocol: block.protocol,
      matcherName: result.matcherName && toText(result.matcherName),
      extractorName: result.extractorName && toText(result.extractorName),
      extractedResults: result.values.map(asEvidence),
    };
    const isRepeat = hits.some(
      ({ matchedAt, matcherName, extractorName }) =>
        matchedAt === hit.matchedAt && matcherName === hit.matcherName && extractorName === hit.extractorName,
    );
    if (!isRepeat && hits.length < CHECK_LIMITS.hits) hits.push(hit);
  }

  private bindings({ block, target, payloads, numbered }: Step, fields: Values = new Map()): Bindings {
    const { variables, constants } = this.template;
    return {
      seed: this.seed,
      now: this.now,
      values: new Map([
        ...this.remembered,
        ...targetVariables(target),
        ...constants,
        ...fields,
        ...(numbered ?? []),
      ]),
      variables,
      payloads,
      allowsUnresolved: block.protocol === 'http' && block.allowsUnresolved,
    };
  }
}
