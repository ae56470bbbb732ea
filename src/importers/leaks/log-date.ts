// Dates as providers and spreadsheets spell them. No message quotes one: it may be a shifted password.
import { invalidInput } from '../../primitives/errors.js';
import { DAY_MS, parseTimestamp } from '../../primitives/time.js';

export type DateOrder = 'DAY_FIRST' | 'MONTH_FIRST';

type Day = [year: string, month: string, day: string];

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const CLOCK = /(?:T|,? (?:at )?)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?:([ap])\.?m\.?)?(.*)$/i;
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);
const OPTION = '--date-order day-first or month-first (date_order in REST, dateOrder in GraphQL)';

function monthNamed(word: string): string | undefined {
  const index = MONTHS.findIndex((month) => word.length >= 3 && month.startsWith(word.toLowerCase()));
  return index === -1 ? undefined : String(index + 1);
}

function inOrder(first: string, second: string, year: string, order: DateOrder | undefined): Day {
  if (order) return order === 'DAY_FIRST' ? [year, second, first] : [year, first, second];
  if (Number(second) > 12 || Number(first) === Number(second)) return [year, first, second];
  // With a short year, 25/03/26 might also begin with the year.
  if (Number(first) > 12 && year.length === 4) return [year, second, first];
  throw invalidInput(`the log date can be read in two ways: import again with ${OPTION}`);
}

function dayOf(text: string, order: DateOrder | undefined): Day | undefined {
  const parts =
    /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ??
    text
      .replace(/(?<=\d)(?:st|nd|rd|th)\b/i, '')
      .split(/[ ,./-]+/)
      .filter(Boolean);
  const [first = '', second = '', third = ''] = parts;
  if (parts.length !== 3) return undefined;
  if (/^\d{4}$/.test(first)) return [first, monthNamed(second) ?? second, third];
  if (!/^(?:\d\d){1,2}$/.test(third)) return undefined;
  const [leadingMonth, middleMonth] = [monthNamed(first), monthNamed(second)];
  if (leadingMonth) return [third, leadingMonth, second];
  if (middleMonth) return [third, middleMonth, first];
  return /^\d\d? \d\d?$/.test(`${first} ${second}`) ? inOrder(first, second, third, order) : undefined;
}

function fromCalendar(text: string, order: DateOrder | undefined): Date | undefined {
  const [clock = '', hours = '0', rest = ':00', half, zone = ''] = CLOCK.exec(text) ?? [];
  const found = dayOf(text.slice(0, text.length - clock.length).replace(WEEKDAY, ''), order);
  if (!found) return undefined;
  const [year, month, day] = found;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const date = `${year.padStart(4, '20')}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return parseTimestamp(`${date}T${String(hour).padStart(2, '0')}${rest}${zone}`);
}

/** Seconds or milliseconds since 1970, or the count of days that a spreadsheet keeps. */
function fromNumber(text: string): Date | undefined {
  const number = Number(text.replace(',', '.'));
  if (/^\d{9,10}(?:\.\d+)?$/.test(text)) return new Date(number * 1000);
  if (/^\d{12,13}$/.test(text)) return new Date(number);
  if (!/^[345]\d{4}(?:[.,]\d+)?$/.test(text)) return undefined;
  return new Date(SPREADSHEET_EPOCH + Math.round((number * DAY_MS) / 1000) * 1000);
}

/** To the second, and UTC where no zone is given. */
export function readLogDate(text: string, order?: DateOrder): Date {
  const plain = text.replaceAll(/\s+/g, ' ');
  const time = parseTimestamp(plain) ?? fromNumber(plain) ?? fromCalendar(plain, order);
  if (!time) {
    const inGivenOrder = order ? `, nor ${order.toLowerCase().replace('_', '-')}` : '';
    throw invalidInput(`the log date is not like 2026-03-02 or 2026-03-02T09:00:00Z${inGivenOrder}`);
  }
  return new Date(Math.floor(time.getTime() / 1000) * 1000);
}
