// Credentials that are given by name in a URL, a form, JSON or XML.
import { CREDENTIAL_PARAMETER, isCredentialParameter } from './credential-signs.js';
import { MASK, maskUrlPassword } from './mask-credentials.js';

const NAME = String.raw`([\w.%[\]-]{0,60}(?:${CREDENTIAL_PARAMETER})(?:\]|%5d)?)`;
// A quote ends the value where it closes a shell word or a string.
const FORM_VALUE = String.raw`((?:[^&;?#\s'"<>]|['"](?=[\w\\']))[^&;?#\s'"<>]*(?:['"](?=[\w\\'])[^&;?#\s'"<>]*){0,100})`;

// Each starts at a fixed character and looks back for the name, which is several times faster than trying every word.
const IN_URL = new RegExp(`=(?<=[?&;#]${NAME}=)${FORM_VALUE}`, 'gi');
const IN_REQUEST = [
  String.raw`=(?<=(?:^|[?&;#\s'"])${NAME}=)${FORM_VALUE}`,
  String.raw`"(?<="${NAME}")\s{0,20}:\s{0,20}"([^"\\]*(?:\\.[^"\\]*){0,1000})`,
  String.raw`>(?<=<(?:\w{1,20}:)?${NAME}(?: [^<>]{0,200})?>)([^<\s][^<]*)`,
  String.raw`"(?<=name="${NAME}")\r?\n\r?\n(.+)`,
].map((pattern) => new RegExp(pattern, 'gi'));

function maskMatches(text: string, pattern: RegExp, found?: string[]): string {
  if (text.search(pattern) === -1) return text;
  return text.replaceAll(pattern, (whole, name: string, value: string) => {
    if (value === '' || value === MASK || !isCredentialParameter(name, value)) return whole;
    found?.push(value);
    return whole.slice(0, -value.length) + MASK;
  });
}

/** Masks the password and the token parameters of every URL in a text. Their values are added to `found`. */
export function maskUrls(text: string, found?: string[]): string {
  const masked = maskUrlPassword(text, found);
  return masked.includes('=') ? maskMatches(masked, IN_URL, found) : masked;
}

/** For a request or a curl command. A response's body is what was exposed, and is kept. */
export function maskParameters(text: string, found: string[]): string {
  return IN_REQUEST.reduce((masked, pattern) => maskMatches(masked, pattern, found), text);
}
