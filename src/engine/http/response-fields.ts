import { type Bytes, trimBytes } from '../bytes.js';
import type { Values } from '../dsl/values.js';
import type { Pair } from '../template/model.js';
import {
  formatHead,
  headerValues,
  type HttpExchange,
  type HttpResponse,
  serialize,
  urlOf,
} from './message.js';

/** Templates were written against Go's client, which rewrites names to `Canonical-Case` and sorts them. */
export function headText({ statusLine, headers }: HttpResponse): Bytes {
  const canonical = headers.map(([name, value]): Pair => [
    name.toLowerCase().replaceAll(/(?:^|-)[a-z]/g, (start) => start.toUpperCase()),
    value,
  ]);
  return formatHead(
    statusLine,
    canonical.toSorted(([first], [second]) => Number(first > second) - Number(first < second)),
  );
}

function cookieFields(headers: Pair[]): Pair[] {
  return headerValues(headers, 'set-cookie').map((cookie) => {
    const [name = '', ...value] = (cookie.split(';', 1)[0] ?? '').split('=');
    return [trimBytes(name).toLowerCase(), trimBytes(value.join('='), ' "')];
  });
}

export function fieldNameOf(header: string): string {
  return header.toLowerCase().replaceAll('-', '_');
}

function headerFields(headers: Pair[]): Map<string, Bytes> {
  const fields = new Map<string, Bytes>();
  for (const [header, value] of headers) {
    const name = fieldNameOf(header);
    fields.set(name, fields.has(name) ? `${fields.get(name)} ${value}` : value);
  }
  return fields;
}

/** The variables of one response to a check of `input`. Those that copy the body are made only if `isWanted`. */
export function responseFields(
  { request, response, ip }: HttpExchange,
  input: Bytes,
  isWanted: (name: string) => boolean,
): Values {
  const head = headText(response);
  const body = response.body.bytes;
  const declaredLength = response.wasCompressed
    ? Number.NaN
    : Number(headerValues(response.headers, 'content-length')[0]);
  const fields: Values = new Map([...cookieFields(response.headers), ...headerFields(response.headers)]);
  const own = {
    body,
    header: head,
    all_headers: head,
    status_code: response.status,
    content_length: Number.isNaN(declaredLength) ? body.length : declaredLength,
    duration: response.duration,
    request: serialize(request),
    host: input,
    matched: urlOf(request),
    ip: ip ?? '',
  };
  for (const [name, value] of Object.entries(own)) fields.set(name, value);
  if (isWanted('response')) fields.set('response', head + body);
  if (isWanted('all')) fields.set('all', body + head);
  return fields;
}
