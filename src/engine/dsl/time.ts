import type { Bytes } from '../bytes.js';

const DATE = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** Seconds since 1970, if the text is a date. One without a zone is in UTC. */
export function parseDate(text: Bytes): number | undefined {
  const [, day, time = '00:00', zone = 'Z'] = DATE.exec(text) ?? [];
  const milliseconds = day ? Date.parse(`${day}T${time}${zone}`) : Number.NaN;
  return Number.isNaN(milliseconds) ? undefined : Math.floor(milliseconds / 1000);
}

const PERCENT_FIELDS = /%[YyMDdHhmSs]/g;
const GO_LAYOUT_FIELDS = /2006|January|Jan|Monday|Mon|MST|Z07:00|-0700|0[1-6]|15|PM|[12]/g;

/** Takes `%Y-%M-%D %H:%m:%S` or a Go layout such as `Jan 2, 2006`, and writes UTC. */
export function formatTime(format: Bytes, seconds: number): Bytes {
  const date = new Date(seconds * 1000);
  const [year = '', month, day, hour, minute, second] = date.toISOString().split(/\D/);
  const nameOf = (options: Intl.DateTimeFormatOptions): string =>
    date.toLocaleString('en-US', { ...options, timeZone: 'UTC' });
  if (format.includes('%')) {
    const fields: Record<string, string | undefined> = {
      y: year,
      M: month,
      d: day,
      h: hour,
      m: minute,
      s: second,
    };
    return format.replaceAll(
      PERCENT_FIELDS,
      ([, letter = '']) => fields[letter] ?? fields[letter.toLowerCase()] ?? '',
    );
  }
  const fields: Record<string, string | undefined> = {
    '2006': year,
    '06': year.slice(2),
    January: nameOf({ month: 'long' }),
    Jan: nameOf({ month: 'short' }),
    '01': month,
    '1': String(Number(month)),
    Monday: nameOf({ weekday: 'long' }),
    Mon: nameOf({ weekday: 'short' }),
    '02': day,
    '2': String(Number(day)),
    '15': hour,
    '03': String(Number(hour) % 12 || 12).padStart(2, '0'),
    PM: Number(hour) < 12 ? 'AM' : 'PM',
    '04': minute,
    '05': second,
    MST: 'UTC',
    'Z07:00': 'Z',
    '-0700': '+0000',
  };
  return format.replaceAll(GO_LAYOUT_FIELDS, (field) => fields[field] ?? field);
}
