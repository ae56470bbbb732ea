import { CookieJar } from 'tough-cookie';
import { formatEndpoint } from '../../primitives/hosts.js';
import { Doubt } from '../problems.js';
import type { Run } from '../run.js';
import { parseTarget, type Target } from '../target.js';
import type { HttpBlock } from '../template/model.js';
import { originOfTarget, plainRequest } from './build-request.js';
import { credentialDoubt, locationDoubt } from './finding-doubts.js';
import {
  DEFAULT_PORTS,
  headerValues,
  type HttpExchange,
  type HttpRequest,
  type Origin,
  urlOf,
  withoutHeaders,
} from './message.js';
import { redirectedRequest } from './redirects.js';
import { isDenial, isFromGateway } from './response-doubts.js';
import { send } from './send.js';

// Enough of a probe or a control request to have its status.
const GLIMPSE_BYTES = 1024;
const MOST_COOKIES_PER_RESPONSE = 100;

/** What the http blocks of one check share: the scheme, the cookies, and what was sent and denied. */
export class HttpSession {
  private jar?: CookieJar;
  private target?: Promise<Target>;
  private readonly sent: Pick<HttpRequest, 'origin' | 'path'>[] = [];
  private readonly suppliedHeaders = new Set<string>();
  private denial?: { origin: Origin; status: number };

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
        this.sent.push({ origin: request.origin, path: request.path });
        for (const [name] of request.headers) this.suppliedHeaders.add(name.toLowerCase());
        const exchange = await send(
          this.run,
          block.usesCookies ? this.withCookies(request) : request,
          block.maxSize,
        );
        hops.push(exchange);
        if (block.usesCookies) this.keepCookies(exchange);
        const { response } = exchange;
        if (isDenial(response.status)) this.denial ??= { origin: request.origin, status: response.status };
        request =
          hops.length > block.maxRedirects
            ? undefined
            : redirectedRequest(request, response, block.redirects);
      }
    });
    return hops;
  }

  /** Why a check that sent everything and hit nothing still proves nothing. May send one control request. */
  async closingDoubt(): Promise<string | undefined> {
    if (this.sent.length === 0) return undefined;
    const { finding, target, template } = this.run;
    // After a redirect, a finding's URL says nothing about the scan's target.
    const mayHaveRedirected = template.blocks.some(
      (block) => block.protocol === 'http' && block.redirects !== 'none',
    );
    return (
      credentialDoubt(finding, target, this.suppliedHeaders) ??
      (mayHaveRedirected && target.scheme ? undefined : locationDoubt(finding, this.sent)) ??
      this.denialDoubt()
    );
  }

  /** Denying a path is a fix. Denying everything is a firewall. */
  private async denialDoubt(): Promise<string | undefined> {
    if (!this.denial) return undefined;
    const { origin, status } = this.denial;
    const { response } = await send(this.run, plainRequest('GET', origin, '/'), GLIMPSE_BYTES);
    if (!isDenial(response.status) && !isFromGateway(response.status) && response.status < 500)
      return undefined;
    return `${formatEndpoint(origin)} answered ${status}, and ${response.status} for its root, so a firewall or a login may be denying everything. Let Glacis through, or retest through a tunnel.`;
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
