import type { EnvHttpProxyAgent } from 'undici';
import { invalidInput } from '../primitives/errors.js';

export type ProxyVariables = Partial<Record<'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY', string>>;

/** As for curl, the scheme may be left out. The address may hold a password, so no error quotes it. */
function proxyUrl(variables: ProxyVariables, name: keyof ProxyVariables): string {
  const given = variables[name];
  if (!given) return '';
  const url = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  throw invalidInput(`${name} must look like http://proxy.example.com:3128.`);
}

/** Other programs read these variables too, so a value that is of no use here fails a sync and not the start. */
export function proxyOptions(variables: ProxyVariables): EnvHttpProxyAgent.Options {
  return {
    httpProxy: proxyUrl(variables, 'HTTP_PROXY'),
    httpsProxy: proxyUrl(variables, 'HTTPS_PROXY'),
    noProxy: variables.NO_PROXY ?? '',
    // Proxies often allow a tunnel only to port 443.
    proxyTunnel: false,
  };
}
