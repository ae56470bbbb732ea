// What tells a credential from other text. A masked header is not sent again by a retest, so a false alarm has a price too.

/** As patterns, for any letter case. */
export const HARMLESS_HEADER = [
  'host|user-agent|connection|origin|referer|location|link|server|date|etag|vary|via|expires|last-modified',
  'cache-control|pragma|range|te|upgrade|transfer-encoding|keep-alive|set-cookie2?|traceparent|tracestate|baggage',
  '(?:www|proxy)-authenticate|(?:idempotency|surrogate|x-cache)-key',
  String.raw`(?:accept|content-|if-|access-control-|public-key-pins|x-forwarded-(?:for|host|port|proto)|sec-(?:ch|fetch|websocket-key))[\w-]*`,
].join('|');

const CREDENTIAL_NAME =
  /auth(?!or(?!i[sz]))|token|secret|passw|passphrase|credential|sess(?:ion|id)|signature|jwt|[cx]srf|key$|(?:^|[-_.])(?:key|pass|pwd|sig|sid|otp)(?:$|[-_.])/i;
/** Its value names a request, a scan or a tenant, however random it looks. */
const IDENTIFIER_NAME = /[-_](?:id|uuid|version|trace)$/i;
/** A setting that lives under a credential's name, like `X-Auth-Method: sso`. */
const SETTING_NAME =
  /[-_](?:type|method|mode|version|scheme|algorithm|timeout|expires|results|user(?:name)?|email)$/i;

/** As patterns for the end of a parameter's name. The second kind also names ordinary things, so its value decides. */
const SECRET_PARAMETER = String.raw`token|secret|pass(?:word|wd|phrase)(?:\d|[-_]?confirm(?:ation)?)?|(?<![a-z])pass|pwd|authorization|credentials?|signature|jwt|assertion|samlresponse|sess(?:ion)?[-_]?id|(?:api|access|secret|private|app|auth|subscription|license)[-_]?key`;
export const CREDENTIAL_PARAMETER = `${SECRET_PARAMETER}|key|code|sig|auth|sid|session|ticket`;
const SURE_PARAMETER = new RegExp(String.raw`(?:${SECRET_PARAMETER})(?:\]|%5d)?$`, 'i');

const WITH_SCHEME = /^(?:bearer|basic|token|digest|ntlm|negotiate|apikey) +\S{8}|\beyJ[\w-]{8,}\.eyJ/i;
const ONE_WORD = /^[\w%+=~:-][\w%+/=.~:-]{11,}$/;
const FILE_OR_HOST = /\.[a-z]{2,8}(?::\d+)?$|:\/\/|^\d{4}-\d\d-\d\d/;
export const UUID: RegExp = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

function couldBeToken(value: string): boolean {
  return ONE_WORD.test(value) && !FILE_OR_HOST.test(value);
}

/** Letters and digits are mixed as they are in no name or version. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !couldBeToken(value)) return false;
  const start = value.slice(0, 200);
  const hasLongRun = start.match(/[a-z\d]{16,}/gi)?.some((run) => /\d/.test(run) && /\D/.test(run));
  return (
    hasLongRun === true || UUID.test(value) || (start.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0) >= 5
  );
}

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !SETTING_NAME.test(name);
}

/** Servers put random ids in headers of every name, so in a response that says nothing. */
export function isReceivedCredential(name: string, value: string): boolean {
  // A short session id labels a run or a tenant, and logs nobody in.
  if (/session[-_]?id$/i.test(name)) return value.length >= 12;
  return isCredentialName(name) || WITH_SCHEME.test(value);
}

export function isSentCredential(name: string, value: string): boolean {
  return isReceivedCredential(name, value) || (!IDENTIFIER_NAME.test(name) && looksRandom(value));
}

/** For a name that ends as `CREDENTIAL_PARAMETER` says. */
export function isCredentialParameter(name: string, value: string): boolean {
  return SURE_PARAMETER.test(name) || couldBeToken(value);
}

/** Whether text that has this value must be repeating it. A word or a short number may be there by chance. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || value.startsWith('/')) return false;
  if (/^[a-z]+$|^\d+$/.test(value)) return value.length >= 16;
  return value.length >= 12 || (/\d/.test(value) && /[a-z]/i.test(value));
}
