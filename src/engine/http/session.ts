import { CookieJar } from 'tough-cookie';
import { formatEndpoint } from '../../primitives/hosts.js';
import { Doubt } from '../problems.js';
import type { Run } from '../run.js';
import { parseTarget, type Target } from '../target.js';
import type { HttpBlock } from '../template/model.js';
import { originOfTarget, plainRequest } from './build-request.js';
import { credentialDoubt } from './finding-doubts.js';
import {
  DEFAULT_PORTS,
  headerValues,
  type HttpExchange,
  type HttpRequest,
  urlOf,
  withoutHeaders,
} from './message.js';
import { requestTarget, withoutQuery } from './paths.js';
import { placeDoubt, type Visit } from './place-doubts.js';
import { redirectedRequest, redirectOf } from './redirects.js';
import { isDenial, isFailure, isFromGateway } from './response-doubts.js';
import { send } from './send.js';

// Enough of a probe or a control request to have its status.
const GLIMPSE_BYTES = 1024;
const MOST_COOKIES_PER_RESPONSE = 100;

/** What the http blocks of one check share: the scheme, the cookies, and what was sent and denied. */
export class HttpSession {
  private jar?: CookieJar;
  private target?: Promise<Target>;
  private readonly visits: Visit[] = [];
  private readonly suppliedHeaders = new Set<string>();

  constructor(private readonly run: Run) {}

  /** The target, with a scheme. */
  webTarget(): Promise<Target> {
    return (this.target ??= this.findScheme());
  }

  /** Sends a request and follows its redirects. Gives the exchanges in order, as far as they got. */
  async fetch(first: HttpRequest, block: HttpBlock): Promise<HttpExchange[]> {
    const hops: HttpExchange[] = [];
    await this.run.attempt(async () => {
      for (let request: HttpRequest | undefined = first; request;) {
        const { origin, path, headers } = request;
        const visit: Visit = { block, origin, path, hostHeader: headerValues(headers, 'host').at(-1) };
        this.visits.push(visit);
        for (const [name] of headers) this.suppliedHeaders.add(name.toLowerCase());
        const exchange = await send(
          this.run,
          block.usesCookies ? this.withCookies(request) : request,
          block.maxSize,
        );
        hops.push(exchange);
        if (block.usesCookies) this.keepCookies(exchange);
        const { response } = exchange;
        visit.status = response.status;
        request =
          hops.length > block.maxRedirects
            ? undefined
            : redirectedRequest(request, response, block.redirects);
        if (!request) visit.unfollowed = redirectOf(exchange);
      }
    });
    return hops;
  }

  /** Why a check that sent everything and hit nothing still proves nothing. May send control requests. */
  async closingDoubt(): Promise<string | undefined> {
    if (this.visits.length === 0) return undefined;
    const { finding, target } = this.run;
    return (
      credentialDoubt(finding, target, this.suppliedHeaders) ??
      placeDoubt(this.run, this.visits) ??
      (await this.denialDoubt()) ??
      this.failureDoubt()
    );
  }

  /** An error for an odd request is an answer. A site that fails whatever it is asked has shown nothing. */
  private async failureDoubt(): Promise<string | undefined> {
    const failure = this.visits.find(({ status }) => status && isFailure(status));
    if (!failure) return undefined;
    const { origin, status } = failure;
    const { path, query } = this.run.target;
    const control = plainRequest('GET', origin, requestTarget(path, query));
    const { response } = await send(this.run, control, GLIMPSE_BYTES);
    if (!isFailure(response.status) && !isFromGateway(response.status)) return undefined;
    return `${formatEndpoint(origin)} answered ${status}, and ${response.status} for the target itself, so the application may be down. Retest when it answers normally.`;
  }

  /** Denying a path is a fix. Denying everything is a firewall. */
  private async denialDoubt(): Promise<string | undefined> {
    const denials = this.visits.filter(({ status }) => status && isDenial(status));
    // An application under a base path can be shut off whole while the rest of its host answers.
    const base = requestTarget(this.run.target.path.replace(/\/?$/, '/'));
    const underBase = denials.find(({ path }) => path.startsWith(base) && withoutQuery(path) !== base);
    const denial = underBase ?? denials[0];
    if (!denial) return undefined;
    const { origin, status } = denial;
    const root = underBase ? base : '/';
    const { response } = await send(this.run, plainRequest('GET', origin, root), GLIMPSE_BYTES);
    if (!isDenial(response.status) && !isFromGateway(response.status) && response.status < 500)
      return undefined;
    return `${formatEndpoint(origin)} answered ${status}, and ${response.status} for the target's root, so a firewall or a login may be denying everything. Let Glacis through, or retest through a tunnel.`;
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
        const { response } = await send(this.run, plainRequest('HEAD', originOfTarget(candidate), '/'));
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

  private withCookies(request: HttpRequest): HttpRequest {
    const stored = this.jar?.getCookieStringSync(urlOf(request));
    if (!stored) return request;
    const cookies = [...headerValues(request.headers, 'cookie'), stored].join('; ');
    return { ...request, headers: [...withoutHeaders(request.headers, 'cookie'), ['Cookie', cookies]] };
  }

  private keepCookies({ request, response }: HttpExchange): void {
    for (const cookie of headerValues(response.headers, 'set-cookie').slice(0, MOST_COOKIES_PER_RESPONSE)) {
      this.jar ??= new CookieJar(undefined, {
        rejectPublicSuffixes: false,
        prefixSecurity: 'unsafe-disabled',
      });
      this.jar.setCookieSync(cookie, urlOf(request), { ignoreError: true });
      // Any visitor gets a cookie from a GET. Only one from the template's own login can stand for the scan's.
      if (request.method === 'POST') this.suppliedHeaders.add('cookie');
    }
  }
}
