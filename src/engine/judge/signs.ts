// What gives away a page that is not the application's. A sign can only withhold a fix.
import type { Page } from '../check-types.js';

interface Sign {
  /** Stored in baselines. */
  name: string;
  kind: 'firewall' | 'challenge' | 'maintenance' | 'parked' | 'default';
  header?: RegExp;
  /** Tested on the title or, for a short page without one, on its text. */
  title?: RegExp;
  /** Tested on the host and path that it redirects to. */
  location?: RegExp;
  status?: number;
  /** An application's own 401 or 403 may say the same. */
  suitsDenial?: boolean;
}

const SIGNS: Sign[] = [
  { name: 'cf-mitigated', kind: 'challenge', header: /^cf-mitigated$/i },
  { name: 'x-amzn-waf-action', kind: 'challenge', header: /^x-amzn-waf-action$/i },
  { name: 'x-vercel-mitigated', kind: 'challenge', header: /^x-vercel-mitigated$/i },
  { name: 'x-sucuri-block', kind: 'firewall', header: /^x-sucuri-block$/i },
  { name: 'Retry-After', kind: 'maintenance', header: /^retry-after$/i },
  { name: 'status 503', kind: 'maintenance', status: 503 },
  {
    name: 'a test for humans',
    kind: 'challenge',
    title:
      /^(?:just|one) (?:a )?moment|checking your browser|(?:human|bot|browser) (?:verification|check)|verify(?:ing)? (?:that )?you are (?:a )?human|are you (?:a )?(?:robot|human)|^captcha\b|security checkpoint|pardon our interruption|ddos[- ](?:guard|protection)|waiting room/i,
    location: /captcha|\/cdn-cgi\/challenge|[/.]queue-it\./i,
  },
  {
    name: "a firewall's notice",
    kind: 'firewall',
    title:
      /attention required|request (?:was |has been )?(?:rejected|blocked|unsuccessful)|requested url was rejected|request could not be satisfied|you(?:'ve| have) been blocked|(?:web ?)?(?:page|site) blocked|(?:web application|website) firewall|\bwaf\b|incapsula|mod_?security/i,
    location: /\/(?:blocked|waf)\b/i,
  },
  {
    name: 'a notice of denial',
    kind: 'firewall',
    title: /^(?:access (?:denied|blocked)|blocked)\b/i,
    suitsDenial: true,
  },
  {
    name: 'a notice of maintenance',
    kind: 'maintenance',
    title:
      /(?:under|undergoing|for|site|scheduled|planned) maintenance|maintenance (?:mode|page|in progress)|^maintenance(?:$| ?[|:.!–-])|(?:be|back) (?:right back|back soon|shortly)|(?:temporarily|service) unavailable|^(?:site )?under construction|^coming soon/i,
    location: /(?:^|[/.])(?:under[-_]?)?maintenance\b/i,
  },
  {
    name: 'a parked or suspended site',
    kind: 'parked',
    title:
      /domain (?:name )?(?:is |may be )?(?:for sale|parked|has expired)|parked domain|(?:account|site) (?:has been )?suspended/i,
    location: /suspendedpage/i,
  },
  {
    name: "a web server's own start page",
    kind: 'default',
    title:
      /^welcome to (?:nginx|openresty|tengine|centos)|^apache2? .{0,30}(?:default|test) page|^(?:http server )?test page (?:for|powered)|^it works!?$|^iis(?:\d| windows)|^caddy works|default (?:web ?site|server|virtual host|backend)|web server's default page/i,
    location: /defaultwebpage/i,
  },
  {
    name: 'an unknown site',
    kind: 'default',
    title:
      /^(?:site not (?:found|configured)|no such (?:app|site)|unknown (?:domain|host|site))\b|fastly error: unknown domain/i,
  },
];

/** The names of a page's signs. `text` stands in for a title that it lacks. */
export function signsOf(
  { status, title, location, signs = [] }: Page,
  headers: string[] = [],
  text = '',
): string[] {
  const isBorne = (sign: Sign): boolean =>
    signs.includes(sign.name) ||
    sign.status === status ||
    headers.some((name) => sign.header?.test(name)) ||
    sign.location?.test(location?.split('?', 1)[0] ?? '') ||
    (!(sign.suitsDenial && [401, 403].includes(status)) && sign.title?.test(title || text)) === true;
  return SIGNS.filter(isBorne).map(({ name }) => name);
}

/** In words, a sign that `page` bears and none of the `earlier` pages did. */
export function newSign(page: Page, earlier: (Page | undefined)[]): string | undefined {
  const known = earlier.flatMap((one) => (one ? signsOf(one) : []));
  const borne = signsOf(page);
  const sign = SIGNS.find(({ name }) => borne.includes(name) && !known.includes(name));
  return sign && `a ${sign.kind} page (${sign.name})`;
}

/** A site may show its server's start page for good. The other kinds stand in front of it. */
export function isInTheWay(page: Page): boolean {
  const borne = signsOf(page);
  return SIGNS.some(({ name, kind }) => kind !== 'default' && borne.includes(name));
}
