import type { Page } from '../check-types.js';
import { pageOf } from '../judge/pages.js';
import { isAtPath, ownPaths } from '../judge/place.js';
import { Doubt } from '../problems.js';
import type { Run } from '../run.js';
import { parseTarget, type Target } from '../target.js';
import type { HttpBlock } from '../template/model.js';
import { originOfTarget, plainRequest } from './build-request.js';
import { Cookies } from './cookies.js';
import { fetchHops } from './fetch-hops.js';
import { DEFAULT_PORTS, type HttpExchange, type HttpRequest } from './message.js';
import { redirectOf } from './redirects.js';
import { ScanHabits } from './scan-habits.js';
import { send } from './send.js';

/** One request of a run. */
export interface Visit {
  block: HttpBlock;
  /** Without the cookies that responses set. */
  request: HttpRequest;
  /** Absent if no response came. */
  page?: Page;
  /** The response had no body to take a title from, or only the start of one. */
  isPartial?: boolean;
  redirect?: URL;
}

/** A request of the template and the redirects that it followed. */
export interface Chain {
  visits: Visit[];
  isAtPlace: boolean;
}

/** What the http blocks of one run share: the scheme, the cookies, and what was sent and answered. */
export class HttpSession {
  readonly chains: Chain[] = [];
  readonly cookies = new Cookies();
  readonly habits: ScanHabits;
  private readonly ownPaths: string[];
  private target?: Promise<Target>;

  constructor(private readonly run: Run) {
    this.habits = new ScanHabits(run.template, run.finding, run.target.host);
    this.ownPaths = ownPaths(run);
  }

  get visits(): Visit[] {
    return this.chains.flatMap(({ visits }) => visits);
  }

  /** The target, with a scheme. */
  webTarget(): Promise<Target> {
    return (this.target ??= this.findScheme());
  }

  /** Sends a request and follows its redirects. Gives the exchanges in order, as far as they got. */
  async fetch(written: HttpRequest, block: HttpBlock): Promise<{ hops: HttpExchange[]; isAtPlace: boolean }> {
    const hops: HttpExchange[] = [];
    const visits: Visit[] = [];
    const sendHop = async (request: HttpRequest, sent: HttpRequest): Promise<HttpExchange> => {
      const visit: Visit = { block, request };
      visits.push(visit);
      const exchange = await send(this.run.dialer, sent, block.maxSize);
      hops.push(exchange);
      visit.page = pageOf(exchange.response, request.path);
      visit.isPartial = request.method === 'HEAD' || exchange.response.body.flaw !== undefined;
      visit.redirect = redirectOf(exchange);
      return exchange;
    };
    await this.run.attempt(() =>
      fetchHops(this.habits.applyTo(written), block, block.usesCookies ? this.cookies : undefined, sendHop),
    );
    const isAtPlace = visits.some(({ request }) => this.ownPaths.some((path) => isAtPath(request, path)));
    this.chains.push({ visits, isAtPlace });
    return { hops, isAtPlace: isAtPlace || this.ownPaths.length === 0 };
  }

  private async findScheme(): Promise<Target> {
    const { target, finding } = this.run;
    if (target.scheme === 'http' || target.scheme === 'https') return target;
    const found = parseTarget(finding?.matchedAt ?? '');
    if (
      found?.scheme?.startsWith('http') &&
      found.host === target.host &&
      (target.port ?? found.port) === found.port
    ) {
      return { ...target, scheme: found.scheme, port: found.port, hasExplicitPort: found.hasExplicitPort };
    }

    const { port } = target;
    const schemes =
      port === 80 || (port ?? 0) > 1024 ? (['http', 'https'] as const) : (['https', 'http'] as const);
    let fallback: Target | undefined;
    let failure: unknown;
    for (const scheme of schemes) {
      const candidate = {
        ...target,
        scheme,
        port: port ?? DEFAULT_PORTS[scheme],
        hasExplicitPort: port !== undefined,
      };
      try {
        const { response } = await send(
          this.run.dialer,
          plainRequest('HEAD', originOfTarget(candidate), '/'),
        );
        // A TLS port may answer plain HTTP with a 400.
        if (response.status !== 400 || scheme === 'https') return candidate;
        fallback = candidate;
      } catch (error) {
        if (!(error instanceof Doubt)) throw error;
        failure ??= error;
      }
    }
    if (!fallback) throw failure;
    return fallback;
  }
}
