import { z } from 'zod';
import type { LeakFragment } from '../generated/operations.js';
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

export function toLeakSample(leak: LeakFragment): Draft<z.output<typeof LeakSample>> {
  const { url, username, password, country } = leak;
  return { url, username, password, country, log_date: wireTime(leak.loggedAt) };
}

export function toLeakRecord(leak: LeakFragment): Draft<z.output<typeof LeakRecord>> {
  return {
    id: leak.id,
    ...toLeakSample(leak),
    device_ip: leak.deviceIp,
    host_username: leak.hostUsername,
    os: leak.os,
    malware_path: leak.malwarePath,
    hardware_id: leak.hardwareId,
    hostname: leak.hostname,
    source: leak.source,
    status: leak.status.toLowerCase(),
  };
}
