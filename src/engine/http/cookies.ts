import { CookieJar } from 'tough-cookie';
import { type Bytes, trimBytes } from '../bytes.js';
import type { Pair } from '../template/model.js';
import { headerValues, type HttpExchange, type HttpRequest, urlOf, withoutHeaders } from './message.js';

const MAX_COOKIES_PER_RESPONSE = 100;

function nameOf(cookie: Bytes): Bytes {
  return trimBytes(cookie.split('=', 1)[0] ?? '');
}

function withCookies(request: HttpRequest, cookies: Bytes[]): HttpRequest {
  const header: Pair[] = cookies.length > 0 ? [['Cookie', cookies.join('; ')]] : [];
  return { ...request, headers: [...withoutHeaders(request.headers, 'cookie'), ...header] };
}

/** Drops the cookies that a template wrote and a redirect has set anew. */
export function withoutReplacedCookies(request: HttpRequest, { response }: HttpExchange): HttpRequest {
  const replaced = new Set(headerValues(response.headers, 'set-cookie').map(nameOf));
  if (replaced.size === 0) return request;
  const written = headerValues(request.headers, 'cookie').flatMap((header) => header.split(/; */));
  return withCookies(
    request,
    written.filter((cookie) => cookie !== '' && !replaced.has(nameOf(cookie))),
  );
}

/** The cookies that responses have set. */
export class Cookies {
  /** Any visitor gets a cookie from a GET. Only one from a POST can be a login. */
  hasLogin = false;
  private jar?: CookieJar;

  addTo(request: HttpRequest): HttpRequest {
    const stored = this.jar?.getCookieStringSync(urlOf(request));
    return stored ? withCookies(request, [...headerValues(request.headers, 'cookie'), stored]) : request;
  }

  keep({ request, response }: HttpExchange): void {
    for (const cookie of headerValues(response.headers, 'set-cookie').slice(0, MAX_COOKIES_PER_RESPONSE)) {
      this.jar ??= new CookieJar(undefined, {
        rejectPublicSuffixes: false,
        prefixSecurity: 'unsafe-disabled',
      });
      this.jar.setCookieSync(cookie, urlOf(request), { ignoreError: true });
      this.hasLogin ||= request.method === 'POST';
    }
  }
}
