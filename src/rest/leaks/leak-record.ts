import { z } from 'zod';
import type { LeakFragment, LeakSampleFragment } from '../generated/operations.js';
import type { Draft } from '../route.js';
import { optionalText, timestamp, wireTime } from '../shapes.js';

export const LeakSample = z.object({
  url: optionalText,
  username: z.string(),
  password: optionalText.describe('`***MASKED***` where the record had one. It is never stored.'),
  country: optionalText,
  log_date: timestamp.optional(),
});

export const LeakRecord = LeakSample.extend({
  id: z.string(),
  device_ip: optionalText,
  host_username: optionalText,
  os: optionalText,
  malware_path: optionalText,
  hardware_id: optionalText,
  hostname: optionalText,
  source: optionalText,
  status: z.string().describe('`fixed` or `unfixed`.'),
}).meta({ id: 'LeakRecord' });

export function toLeakSample(leak: LeakSampleFragment): Draft<z.output<typeof LeakSample>> {
  return { ...leak, log_date: wireTime(leak.log_date) };
}

export function toLeakRecord(leak: LeakFragment): Draft<z.output<typeof LeakRecord>> {
  return { ...leak, log_date: wireTime(leak.log_date), status: leak.status.toLowerCase() };
}
