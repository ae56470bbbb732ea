const MASK = '***MASKED***';

const SECRET_HEADER = String.raw`(?:[\w-]{0,40}(?:authorization|api[-_]?key|token|secret|subscription-key)|cookie2?|x-pdcp-key|x-auth(?:-key)?)`;

// A header's value runs on over folded lines.
const HEADER_LINE = new RegExp(String.raw`^(${SECRET_HEADER}[ \t]*:[ \t]*)(\S.*(?:\r?\n[ \t]+\S.*)*)`, 'gim');
// The cookie's name and attributes stay, since findings about cookie flags need them.
const SET_COOKIE_LINE = /^(set-cookie2?[ \t]*:[ \t]*(?:[^=;\r\n]*=)?)([^;\r\n]+)/gim;
const RESPONSE_HEAD = /^HTTP\/\d.*(?:\r?\n.+){1,1000}/gm;

// In a shell word a quote is written '\'' or \". Matching up to the closing quote must step over both.
const SINGLE_QUOTED = String.raw`[^']*(?:'(?:\\'|"'")'[^']*)*`;
const DOUBLE_QUOTED = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
const CURL_HEADER = String.raw`(?:-H|--header)\s*\$?`;
const CURL_SECRET_OPTION = String.raw`\s(?:-b|--cookie|-u|--user|--oauth2-bearer)\s+`;
const CURL_SECRETS = [
  String.raw`(${CURL_HEADER}'${SECRET_HEADER}\s*:\s*|${CURL_SECRET_OPTION}')(${SINGLE_QUOTED})`,
  String.raw`(${CURL_HEADER}"${SECRET_HEADER}\s*:\s*|${CURL_SECRET_OPTION}")(${DOUBLE_QUOTED})`,
  String.raw`(${CURL_HEADER}${SECRET_HEADER}:|${CURL_SECRET_OPTION})([^\s'"]+)`,
].map((pattern) => new RegExp(pattern, 'gi'));

// Shorter values would match by chance, and looking for more of them costs a pass over the response each.
const SHORTEST_ECHO = 12;
const MOST_ECHOES = 20;

export function maskUrlPassword(text: string): string {
  return text.includes('@')
    ? text.replaceAll(/(:\/\/[^\s/?#:']{0,256}:)[^\s/?#']{1,1024}@/g, `$1${MASK}@`)
    : text;
}

export interface Exchange {
  request?: string;
  response?: string;
  curlCommand?: string;
}

/** Masks authorization, cookie and API-key values, also where the response repeats them. */
export function maskExchange({ request, response, curlCommand }: Exchange): Exchange {
  const secrets = new Set<string>();
  const maskSent = (_whole: string, name: string, value: string): string => {
    // A page that repeats a credential often leaves out "Bearer" or the cookie's name.
    for (const part of value.split(/[\s;]+/, MOST_ECHOES)) secrets.add(part.replace(/^[^=]*=(?=[^=])/, ''));
    return name + MASK;
  };

  const maskedRequest = request && maskUrlPassword(request.replaceAll(HEADER_LINE, maskSent));
  const maskedCommand =
    curlCommand &&
    maskUrlPassword(
      CURL_SECRETS.reduce((command, pattern) => command.replaceAll(pattern, maskSent), curlCommand),
    );
  const maskedResponse = [...secrets]
    .filter((secret) => secret.length >= SHORTEST_ECHO)
    .slice(0, MOST_ECHOES)
    .reduce(
      (text, secret) => text?.replaceAll(secret, MASK),
      response?.replaceAll(RESPONSE_HEAD, (head) =>
        head.replaceAll(HEADER_LINE, `$1${MASK}`).replaceAll(SET_COOKIE_LINE, `$1${MASK}`),
      ),
    );
  return { request: maskedRequest, response: maskedResponse, curlCommand: maskedCommand };
}
