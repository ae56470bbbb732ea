import type { HttpBlock } from '../template/model.js';
import { type Cookies, withoutReplacedCookies } from './cookies.js';
import type { HttpExchange, HttpRequest } from './message.js';
import { redirectedRequest } from './redirects.js';

/** Follows redirects. `sendHop` gets each request as it was made, and as it is to be sent with its cookies. */
export async function fetchHops(
  first: HttpRequest,
  { redirects, maxRedirects }: Pick<HttpBlock, 'redirects' | 'maxRedirects'>,
  cookies: Cookies | undefined,
  sendHop: (request: HttpRequest, sent: HttpRequest) => Promise<HttpExchange>,
): Promise<void> {
  let request = first;
  for (let followed = 0; ; followed += 1) {
    const exchange = await sendHop(request, cookies?.addTo(request) ?? request);
    cookies?.keep(exchange);
    const next = followed < maxRedirects && redirectedRequest(request, exchange.response, redirects);
    if (!next) return;
    request = cookies ? withoutReplacedCookies(next, exchange) : next;
  }
}
