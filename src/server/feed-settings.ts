import { z } from 'zod';
import type { FeedAddress, FeedSettings } from '../jobs/feed-sync-run.js';

const PUBLIC_ADDRESSES = {
  GLACIS_KEV_URL: 'https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json',
  GLACIS_EPSS_URL: 'https://epss.empiricalsecurity.com/epss_scores-current.csv.gz',
  GLACIS_NVD_URL: 'https://services.nvd.nist.gov/rest/json/cves/2.0',
  GLACIS_CVE_LIST_URL: 'https://github.com/CVEProject/cvelistV5/archive/refs/heads/main.tar.gz',
  GLACIS_CVE_CHANGES_URL: 'https://raw.githubusercontent.com/CVEProject/cvelistV5/main/cves/deltaLog.json',
  GLACIS_TEMPLATES_URL: 'https://github.com/projectdiscovery/nuclei-templates/archive/refs/heads/main.tar.gz',
};

const Address = z
  .string()
  .refine(
    (url) => /^off$/i.test(url) || (/^https?:\/\/[^/@]+(?:\/|$)/i.test(url) && URL.canParse(url)),
    'must be off, or an http or https address without a user name',
  )
  .optional();

export const FeedEnvironment = z.object({
  GLACIS_FEED_SYNC: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['off', 'daily'], 'must be off or daily'))
    .default('off'),
  GLACIS_FEED_PAUSE_MS: z
    .string()
    .regex(/^\d{1,6}$/, 'must be from 0 to 999999')
    .transform(Number)
    .default(6000),
  GLACIS_NVD_API_KEY: z
    .string()
    .regex(/^[!-~]+$/, 'must be printable ASCII, without spaces')
    .optional(),
  GLACIS_KEV_URL: Address,
  GLACIS_EPSS_URL: Address,
  GLACIS_NVD_URL: Address,
  GLACIS_CVE_LIST_URL: Address,
  GLACIS_CVE_CHANGES_URL: Address,
  GLACIS_TEMPLATES_URL: Address,
  http_proxy: z.string().optional(),
  HTTP_PROXY: z.string().optional(),
  https_proxy: z.string().optional(),
  HTTPS_PROXY: z.string().optional(),
  no_proxy: z.string().optional(),
  NO_PROXY: z.string().optional(),
});

export function toFeedSettings(given: z.output<typeof FeedEnvironment>): FeedSettings {
  const address = (setting: keyof typeof PUBLIC_ADDRESSES): FeedAddress | undefined => {
    const url = given[setting] ?? PUBLIC_ADDRESSES[setting];
    return url.toLowerCase() === 'off' ? undefined : { setting, url };
  };
  // Whoever mirrors the list does not expect its changes to be fetched from the public one.
  const hasChangeLog = given.GLACIS_CVE_CHANGES_URL !== undefined || given.GLACIS_CVE_LIST_URL === undefined;
  return {
    isDaily: given.GLACIS_FEED_SYNC === 'daily',
    pauseMs: given.GLACIS_FEED_PAUSE_MS,
    nvdKey: given.GLACIS_NVD_API_KEY,
    proxyVariables: {
      HTTP_PROXY: given.http_proxy ?? given.HTTP_PROXY,
      HTTPS_PROXY: given.https_proxy ?? given.HTTPS_PROXY,
      NO_PROXY: given.no_proxy ?? given.NO_PROXY,
    },
    addresses: {
      KEV: address('GLACIS_KEV_URL'),
      EPSS: address('GLACIS_EPSS_URL'),
      NVD: address('GLACIS_NVD_URL'),
      CVE_LIST: address('GLACIS_CVE_LIST_URL'),
      CVE_CHANGES: hasChangeLog ? address('GLACIS_CVE_CHANGES_URL') : undefined,
      TEMPLATES: address('GLACIS_TEMPLATES_URL'),
    },
  };
}
