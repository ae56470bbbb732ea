import { randomBytes } from 'node:crypto';
import type { Bytes } from '../bytes.js';
import type { Page } from '../check-types.js';
import type { Dialer } from '../dialer.js';
import { plainRequest } from '../http/build-request.js';
import { Cookies } from '../http/cookies.js';
import { fetchHops } from '../http/fetch-hops.js';
import { type Origin, urlOf } from '../http/message.js';
import { redirectOf } from '../http/redirects.js';
import { send } from '../http/send.js';
import { CHECK_LIMITS } from '../limits.js';
import { Doubt } from '../problems.js';
import type { Pair } from '../template/model.js';
import { pageOf } from './pages.js';

/** What a control request saw. */
export interface Look {
  first: Page;
  /** After the redirects that stay on the host. */
  last: Page;
  lastPath: Bytes;
  isLoop: boolean;
}

const MAX_REDIRECTS = 5;

/** Sends the control requests to one address of a site, each of them once. */
export class Site {
  private readonly looks = new Map<string, Promise<Look>>();
  private readonly madeUpPath = `/${randomBytes(8).toString('hex')}`;

  constructor(
    private readonly dialer: Dialer,
    private readonly headers: Pair[] = [],
  ) {}

  /** Throws a `Doubt` if there is no answer. */
  look(origin: Origin, path: Bytes): Promise<Look> {
    const url = urlOf({ origin, path });
    const look = this.looks.get(url) ?? this.fetch(origin, path);
    this.looks.set(url, look);
    return look;
  }

  lookAtMadeUpPath(origin: Origin): Promise<Look> {
    return this.look(origin, this.madeUpPath);
  }

  /** Sends exactly one request, so that a balancer moves on by one backend. */
  async skipTurn(origin: Origin): Promise<void> {
    const request = { ...plainRequest('HEAD', origin, '/', this.headers), timeoutMs: CHECK_LIMITS.controlMs };
    await send(this.dialer, request).catch((error: unknown) => {
      if (!(error instanceof Doubt)) throw error;
    });
  }

  private async fetch(origin: Origin, path: Bytes): Promise<Look> {
    const start = { ...plainRequest('GET', origin, path, this.headers), timeoutMs: CHECK_LIMITS.controlMs };
    const policy = { redirects: 'same-host', maxRedirects: MAX_REDIRECTS } as const;
    const seen: Omit<Look, 'first'>[] = [];
    let failure: unknown;
    await fetchHops(start, policy, new Cookies(), async (request, sent) => {
      const exchange = await send(this.dialer, sent, CHECK_LIMITS.pageBytes);
      const isLoop = seen.length === MAX_REDIRECTS && redirectOf(exchange) !== undefined;
      seen.push({ last: pageOf(exchange.response, request.path), lastPath: request.path, isLoop });
      return exchange;
    }).catch((error: unknown) => {
      if (!(error instanceof Doubt)) throw error;
      failure = error;
    });
    const [first, last] = [seen[0], seen.at(-1)];
    if (!first || !last) throw failure;
    return { ...last, first: first.last };
  }
}
