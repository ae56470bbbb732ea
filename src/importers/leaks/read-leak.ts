import { invalidInput } from '../../primitives/errors.js';
import { formatCount } from '../../primitives/limits.js';
import { asAddress, asList, asText } from '../fields.js';
import type { Layout, LeakField } from './field-names.js';
import type { LeakRecord } from './leak-record.js';
import { readLogDate, type DateOrder } from './log-date.js';
import { readLogin, readSite } from './login-and-site.js';

const LONGEST_VALUE = 4000;
/** A shorter password turns up in other fields by chance. */
const SHORTEST_TELLING_PASSWORD = 6;
const STANDS_FOR_NOTHING = /^(?:-+|#?n\/a|null|none|unknown|\\N)$/i;

export function firstAddressIn(text: string): string | undefined {
  return text
    .split(/[\s,;|'"[\]]+/)
    .map(asAddress)
    .find(Boolean);
}

/** The password goes no further than this function. No message quotes a value, since any may be one. */
export function readLeak(layout: Layout, values: unknown[], dateOrder: DateOrder | undefined): LeakRecord {
  const given = (field: LeakField): string[] =>
    layout[field].flatMap((place) => asList(values[place], asText) ?? []);
  const texts = (field: LeakField): string[] => {
    const found = given(field).filter((text) => !STANDS_FOR_NOTHING.test(text));
    if (found.some((text) => text.length > LONGEST_VALUE))
      throw invalidInput(`a value is over the limit of ${formatCount(LONGEST_VALUE)} characters`);
    return found;
  };
  const passwords = given('password');
  const holdsPassword = (text: string): boolean =>
    passwords.some((password) => password.length >= SHORTEST_TELLING_PASSWORD && text.includes(password));
  const detail = (field: LeakField): string | undefined => texts(field).find((text) => !holdsPassword(text));

  const logins = texts('username').map(readLogin);
  const login = logins.find(({ loginDomain }) => loginDomain) ?? logins[0];
  if (!login) throw invalidInput('the record has no username or email');
  const [url] = texts('url');
  const [loggedAt] = texts('loggedAt');
  const country = detail('country');
  return {
    ...login,
    ...(url && readSite(url, holdsPassword)),
    hasPassword: passwords.length > 0,
    loggedAt: loggedAt && loggedAt !== '0' ? readLogDate(loggedAt, dateOrder) : undefined,
    deviceIp: firstAddressIn(texts('deviceIp').join(' ')),
    hardwareId: detail('hardwareId'),
    hostname: detail('hostname'),
    hostUsername: detail('hostUsername'),
    os: detail('os'),
    malwarePath: detail('malwarePath'),
    country: country?.length === 2 ? country.toUpperCase() : country,
    source: detail('source'),
    isFixed: texts('status')[0]?.toLowerCase() === 'fixed',
  };
}
