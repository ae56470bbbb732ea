// A finding is judged at its own place, though parts of its path may differ from run to run.
import { posix } from 'node:path';
import { distinct } from '../../primitives/text.js';
import { type Bytes, fromText } from '../bytes.js';
import type { RetestedFinding } from '../check-types.js';
import type { HttpRequest } from '../http/message.js';
import { percentDecode, withoutQuery } from '../http/paths.js';
import { parseTarget, type Target } from '../target.js';
import type { Template } from '../template/model.js';
import { storedRequestOf } from './stored-exchange.js';

/** No byte, so it cannot occur in a request. */
const GAP = '\uffff';

/** Scanners escape and tidy a path in their own ways when they report it. */
export function comparable(path: Bytes): string {
  return posix.normalize(`/${percentDecode(withoutQuery(path)).replaceAll(/;jsessionid=[^/]*/gi, '')}/`);
}

/** Whether `stored` is `sent`, with anything in the place of the values that vary. */
export function isSameButFor(varying: Bytes[], sent: Bytes, stored: Bytes): boolean {
  const [first = '', ...pieces] = varying
    .filter((value) => value !== '')
    .toSorted((one, other) => other.length - one.length)
    .reduce((text, value) => text.replaceAll(value, GAP), sent)
    .split(GAP);
  const last = pieces.pop();
  if (last === undefined) return stored === sent;
  if (!stored.startsWith(first)) return false;
  let end = first.length;
  for (const piece of pieces) {
    const start = stored.indexOf(piece, end);
    if (start === -1) return false;
    end = start + piece.length;
  }
  return stored.endsWith(last) && stored.length - last.length >= end;
}

export function isAtPath({ path, varying = [] }: HttpRequest, stored: Bytes): boolean {
  const parts = varying.map((value) => comparable(value).slice(1, -1));
  return isSameButFor(parts, comparable(path), comparable(stored));
}

export function followsRedirects({ blocks }: Template): boolean {
  return blocks.some((block) => block.protocol === 'http' && block.redirects !== 'none');
}

/** The paths at which a request is the finding's own. None if that is not known. */
export function ownPaths({
  finding,
  target,
  template,
}: {
  finding?: RetestedFinding;
  target: Target;
  template: Template;
}): Bytes[] {
  const found = parseTarget(finding?.matchedAt ?? '');
  const matched = found?.scheme?.startsWith('http') ? found.path || '/' : undefined;
  // A finding that was made on another host, or does not say where, may be filed under its target's path.
  const own = finding?.path && found?.host === target.host ? fromText(finding.path) : matched;
  if (!finding || own === undefined) return [];
  // After a redirect, the scanner records the last URL and the first request.
  const isRedirected = followsRedirects(template) && comparable(own) === comparable(matched ?? own);
  return distinct([own, (isRedirected && storedRequestOf(finding)?.path) || own]);
}
