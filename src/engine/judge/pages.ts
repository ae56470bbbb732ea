// Tells whether two answers are the same page.
import { hash } from 'node:crypto';
import { decodeHTML } from 'entities';
import { storableText } from '../../primitives/text.js';
import { type Bytes, fromText, toText } from '../bytes.js';
import type { Page } from '../check-types.js';
import { headerValues, type HttpResponse } from '../http/message.js';
import { withoutQuery } from '../http/paths.js';
import { CHECK_LIMITS } from '../limits.js';
import { signsOf } from './signs.js';
import { storedResponseOf } from './stored-exchange.js';

const MAX_TEXT_LENGTH = 200;
const SHORT_PAGE_BYTES = 2048;

function shown(bytes: Bytes | undefined): string | undefined {
  const text = toText(bytes ?? '').replaceAll(/\s+/g, ' ');
  return storableText(text.trim().slice(0, MAX_TEXT_LENGTH)) || undefined;
}

/** Block pages carry a new reference number each time. */
function withoutNumbers(text: string): string {
  return text.replaceAll(/[\w-]+/g, (word) => (word.length > 3 && /\d/.test(word) ? '0' : word));
}

/** `path` is what was asked for, which error pages repeat. */
export function pageOf({ status, headers, body }: HttpResponse, path: Bytes = '/'): Page {
  const asked = withoutQuery(path);
  const withoutPath = (text: Bytes): Bytes => (asked.length > 1 ? text.replaceAll(asked, '/') : text);
  const start = withoutPath(body.bytes.slice(0, SHORT_PAGE_BYTES));
  const title = /<title\b[^<>]{0,200}>([^<]{0,2000})/i.exec(body.bytes.slice(0, CHECK_LIMITS.pageBytes))?.[1];
  const page: Page = {
    status,
    title: shown(title && fromText(decodeHTML(toText(withoutPath(title))))),
    server: shown(headerValues(headers, 'server')[0]),
    // A query or a login in it may be secret.
    location: isRedirect(status)
      ? shown(
          headerValues(headers, 'location')[0]
            ?.replace(/[?#;].*/s, '')
            .replace(/\/\/[^/]*@/, '//'),
        )
      : undefined,
    digest: hash('sha256', withoutNumbers(start)).slice(0, 16),
  };
  const text = body.bytes.length <= SHORT_PAGE_BYTES ? shown(start.replaceAll(/<[^<>]*>/g, ' ')) : undefined;
  return {
    ...page,
    signs: signsOf(
      page,
      headers.map(([name]) => name),
      text,
    ),
  };
}

export function storedPageOf(response: string | undefined): Page | undefined {
  const stored = storedResponseOf(response);
  return stored && pageOf(stored);
}

/** In a title even a short number is a count or a reference, and tells no two pages apart. */
function titleKey({ title }: Page): string {
  return withoutNumbers((title ?? '').replaceAll(/\s+/g, ' ').trim().toLowerCase())
    .replaceAll(/\d+/g, '0')
    .slice(0, MAX_TEXT_LENGTH / 2);
}

function destinationOf({ location }: Page): string | undefined {
  return location ? URL.parse(location, 'http://site.invalid')?.pathname : undefined;
}

/** The same status and title and, where both are known to redirect, to the same path. */
export function isAlike(first: Page, second: Page): boolean {
  const [one, other] = [destinationOf(first), destinationOf(second)];
  return (
    first.status === second.status &&
    titleKey(first) === titleKey(second) &&
    (!one || !other || one === other)
  );
}

/** `nginx` of `nginx/1.18.0 (Ubuntu)`. */
export function productOf(page: Page | undefined): string | undefined {
  return /^[^\s/(]+/.exec(page?.server ?? '')?.[0].toLowerCase();
}

/** The statuses by which an application says what is, or is not, at a path. */
export function isOrdinary(status: number): boolean {
  return (status >= 200 && status < 300) || isNotFound(status);
}

export function isRedirect(status: number): boolean {
  return status >= 300 && status < 400;
}

export function isNotFound(status: number): boolean {
  return status === 404 || status === 410;
}

export function describe({ status, title }: Page): string {
  return title ? `${status} ${JSON.stringify(title.slice(0, 80))}` : String(status);
}
