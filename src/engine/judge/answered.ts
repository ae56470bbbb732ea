// The third control: the answer came from the application, and not from something in front of it or in its stead.
import { formatEndpoint } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import type { Attempt } from '../attempt.js';
import { type Bytes, toText } from '../bytes.js';
import type { Baseline, Page } from '../check-types.js';
import { type HttpRequest, type Origin, urlOf } from '../http/message.js';
import { isAbsolute, originOf, queryOf, requestTarget, withoutQuery } from '../http/paths.js';
import { isDenial, isFailure, isFromGateway } from '../http/response-doubts.js';
import type { Chain, Visit } from '../http/session.js';
import { parseTarget } from '../target.js';
import { describe, isAlike, isNotFound, isOrdinary, isRedirect, productOf, storedPageOf } from './pages.js';
import { comparable, isAtPath } from './place.js';
import { newSign } from './signs.js';
import type { Look, Site } from './site.js';

/** What an answer is held against. */
interface Setting {
  site: Site;
  origin: Origin;
  /** The answer's URL, to show. */
  url: string;
  evidence?: Page;
  baseline?: Baseline;
  isAutomatic: boolean;
}

interface Answer {
  page: Page;
  isPartial?: boolean;
  /** Whether it is compared with what a control request got first, or after its redirects. */
  stage: 'first' | 'last';
}

const LET_THROUGH = 'Let Glacis through, or retest when the site answers normally.';
const CLAIM_IT = 'If this is the fix, mark the finding fixed yourself.';

export function isRootRequest({ method, path }: HttpRequest): boolean {
  return method === 'GET' && path === '/';
}

function shownUrl({ request }: Visit): string {
  return toText(withoutQuery(urlOf(request))).slice(0, 200);
}

/** The requests at the finding's place and those that lead up to them. All, if its place is not known. */
export function judgedChains({ session: { chains } }: Attempt): Chain[] {
  const last = chains.findLastIndex(({ isAtPlace }) => isAtPlace);
  const ownBlock = chains[last]?.visits[0]?.block;
  const isStep = ({ visits: [first] }: Chain): boolean =>
    first?.block !== ownBlock || (ownBlock?.requests[0]?.form === 'raw' && ownBlock.requests.length > 1);
  return last === -1 ? chains : chains.slice(0, last + 1).filter((chain) => chain.isAtPlace || isStep(chain));
}

function isSameOrigin(first: Origin, second: Origin): boolean {
  return first.scheme === second.scheme && formatEndpoint(first) === formatEndpoint(second);
}

/** Where the site has gone, if a request is sent on to its own path elsewhere, or to another scheme or port. */
export function moveOf({ visits }: Chain): Origin | undefined {
  for (const { request, redirect } of visits) {
    const path = comparable(request.path);
    if (!redirect || !isAbsolute(redirect.href) || path !== comparable(visits[0]?.request.path ?? ''))
      continue;
    const origin = originOf(redirect.href);
    const isMove = origin.host === request.origin.host || comparable(redirect.pathname) === path;
    const isAsked = visits.some(
      (visit) => isSameOrigin(visit.request.origin, origin) && comparable(visit.request.path) === path,
    );
    if (isMove && !isAsked) return origin;
  }
  return undefined;
}

function signDoubt(
  subject: string,
  pages: (Page | undefined)[],
  earlier: (Page | undefined)[],
): string | undefined {
  const sign = pages.map((page) => page && newSign(page, earlier)).find(Boolean);
  return (
    sign &&
    `${subject} answered with what looks like ${sign}, which was not there when the finding matched. ${LET_THROUGH}`
  );
}

/** The part of the control that needs no further request. */
export function visibleDoubt(attempt: Attempt): string | undefined {
  const { finding } = attempt.run;
  if (!finding) return undefined;
  const earlier = [storedPageOf(finding.evidenceResponse), finding.baseline];
  return judgedChains(attempt)
    .flatMap(({ visits }) => visits.map((visit) => signDoubt(shownUrl(visit), [visit.page], earlier)))
    .find(Boolean);
}

function isDown(status: number): boolean {
  return isFailure(status) || isFromGateway(status);
}

/** Denying, refusing or redirecting one path is an answer. Doing so with all of them is none. */
function sharedStatusDoubt(
  { url }: Setting,
  status: number,
  other: number,
  otherName: string,
): string | undefined {
  const got = `${url} answered ${status}, and ${otherName} ${other}`;
  if (isFailure(status))
    return isDown(other)
      ? `${got}, so the application may be down. Retest when it answers normally.`
      : undefined;
  if (status !== other && !(isDenial(status) && (isDenial(other) || isDown(other)))) return undefined;
  return `${got}, so a firewall, a login or a maintenance page may be answering everything. ${LET_THROUGH} ${CLAIM_IT}`;
}

function isUsual({ evidence }: Setting, { status }: Page): boolean {
  return isOrdinary(status) || status === evidence?.status;
}

/** Two answers of "not found" say the same, whatever their titles. */
function isAnsweredAlike({ page, isPartial, stage }: Answer, look: Look): boolean {
  return isNotFound(page.status) || (isPartial && !page.title)
    ? page.status === look[stage].status
    : isAlike(page, look[stage]);
}

function catchAllDoubt({ url }: Setting, page: Page, otherName: string, before: Page | undefined): string {
  const history = before
    ? `, where it gave ${describe(before)} when the finding matched`
    : ', and nothing shows how it answered before';
  const advice = before
    ? `${LET_THROUGH} ${CLAIM_IT}`
    : 'Look at the site, and ask for a retest if it is the application.';
  return `${url} answered ${describe(page)}, and so does ${otherName}${history}. One page may be standing in for the whole site. ${advice}`;
}

/** A block page may put a new reference in its title each time, so that no two answers are alike. */
async function isUnderChangingPage(
  { site, origin, baseline }: Setting,
  { page, stage }: Answer,
  root: Look,
): Promise<boolean> {
  if (!baseline || !page.title || page.status !== root[stage].status) return false;
  if (isAlike(baseline, root.first) || isAlike(baseline, root.last)) return false;
  const madeUp = (await site.lookAtMadeUpPath(origin))[stage];
  return madeUp.status === page.status && !isAlike(page, madeUp);
}

async function rootDoubt(
  setting: Setting,
  answer: Answer,
  base: Bytes | undefined,
): Promise<string | undefined> {
  const { site, origin, baseline, isAutomatic } = setting;
  const { page, stage } = answer;
  const root = await site.look(origin, '/');
  // An application under a base path can be shut off whole while the rest of its host answers.
  const home = base ? await site.look(origin, base) : root;
  const homeName = base ? `the target's root` : 'the root';
  const wasSo = home[stage].status === root[stage].status && root[stage].status === baseline?.status;
  const statusDoubt =
    isUsual(setting, page) || wasSo
      ? undefined
      : sharedStatusDoubt(setting, page.status, home[stage].status, homeName);
  const doubt =
    statusDoubt ??
    signDoubt(
      `The root of ${formatEndpoint(origin)}`,
      [root.first, root.last, home.first, home.last],
      [setting.evidence, baseline],
    );
  if (doubt) return doubt;
  if (isAnsweredAlike(answer, root)) {
    const isKnown = baseline ? isAlike(baseline, root.first) || isAlike(baseline, root.last) : !isAutomatic;
    return isKnown ? undefined : catchAllDoubt(setting, page, 'the root', baseline);
  }
  if (await isUnderChangingPage(setting, answer, root))
    return catchAllDoubt(setting, page, 'every path, under changing titles', baseline);
  // The baseline is the host's root, and says nothing of a base path.
  const isUnknown = isAutomatic && !isNotFound(page.status) && isAnsweredAlike(answer, home);
  return isUnknown && !(setting.evidence && isAlike(page, setting.evidence))
    ? catchAllDoubt(setting, page, homeName, undefined)
    : undefined;
}

/** The root cannot vouch for itself, so a made-up path does. */
async function madeUpPathDoubt(setting: Setting, answer: Answer): Promise<string | undefined> {
  const { site, origin, url, evidence, baseline, isAutomatic } = setting;
  const { page, stage } = answer;
  if (page.title && evidence && isAlike(page, evidence)) return undefined;
  if (!isUsual(setting, page) && isFailure(page.status))
    return `${url} answered ${page.status}, so the application may be down. Retest when it answers normally.`;
  const madeUp = await site.lookAtMadeUpPath(origin);
  const before = baseline?.madeUpPath;
  const isNew = !isUsual(setting, page) && madeUp[stage].status !== before?.status;
  const doubt = isNew
    ? sharedStatusDoubt(setting, page.status, madeUp[stage].status, 'a made-up path')
    : undefined;
  if (doubt || !isAnsweredAlike(answer, madeUp)) return doubt;
  const isKnown = before
    ? isAlike(before, baseline) || (isAlike(before, madeUp.first) && before.digest === madeUp.first.digest)
    : !isAutomatic;
  return isKnown ? undefined : catchAllDoubt(setting, page, 'a made-up path', before);
}

async function serverDoubt(
  { site, origin, url, evidence }: Setting,
  page: Page,
): Promise<string | undefined> {
  const [before, now] = [productOf(evidence), productOf(page)];
  if (!before || !now || before === now) return undefined;
  const root = await site.look(origin, '/');
  if ([root.first, root.last].some((one) => productOf(one) === before)) return undefined;
  return `${url} is now answered by ${excerpt(now)}, not by ${excerpt(before)}, so something else may stand in front of the application. ${LET_THROUGH} ${CLAIM_IT}`;
}

/** Looks where a redirect within the site leads, if the template did not follow it. */
async function landingOf(site: Site, { request, redirect }: Visit): Promise<Look | undefined> {
  const isWithinSite =
    redirect && isAbsolute(redirect.href) && isSameOrigin(originOf(redirect.href), request.origin);
  return isWithinSite
    ? site.look(request.origin, requestTarget(redirect.pathname + redirect.search))
    : undefined;
}

function landingDoubt(
  { url, evidence, baseline }: Setting,
  request: HttpRequest,
  { first, last, lastPath, isLoop }: Look,
): string | undefined {
  if (isLoop)
    return `${url} redirects in a loop, so the application never answered. Retest when it answers normally.`;
  const path = comparable(request.path);
  const isSameQuestion =
    request.method === 'GET' &&
    path !== '/' &&
    comparable(lastPath).endsWith(path) &&
    queryOf(lastPath).includes(queryOf(request.path));
  if (isSameQuestion && last.status < 300 && !evidence?.location)
    return `${url} redirects to ${excerpt(toText(withoutQuery(lastPath)))}, which answers, and which the template does not ask for. Check by hand.`;
  return signDoubt(`${url} redirects to a page that`, [first, last], [evidence, baseline]);
}

/** The target's base path as a folder, if the template asks for something under it. */
function baseOf({ run, session }: Attempt): Bytes | undefined {
  const base = requestTarget(run.target.path.replace(/\/?$/, '/'));
  const isUnder = ({ request: { path } }: Visit): boolean =>
    path.startsWith(base) && withoutQuery(path) !== base;
  return base !== '/' && session.visits.some(isUnder) ? base : undefined;
}

/** A redirect that keeps the path has only led to where the site is. */
export function startOf(visits: Visit[]): Visit | undefined {
  return visits.findLast(({ request }) => request.path === visits[0]?.request.path);
}

/** A root that already redirected says nothing of the site that it led to. */
export function baselineAfterMove(baseline: Baseline | undefined): Baseline | undefined {
  return baseline && isRedirect(baseline.status) ? undefined : baseline;
}

async function chainDoubt(
  attempt: Attempt,
  { visits }: Chain,
  site: Site,
  isAutomatic: boolean,
): Promise<string | undefined> {
  const { finding } = attempt.run;
  const start = startOf(visits);
  const end = visits.at(-1);
  if (!start?.page || !end?.page) return undefined;
  const { request } = start;
  const hasMoved = !isSameOrigin(request.origin, visits[0]?.request.origin ?? request.origin);
  const baseline = hasMoved ? baselineAfterMove(finding?.baseline) : finding?.baseline;
  const evidence = storedPageOf(finding?.evidenceResponse);
  const setting = { site, origin: request.origin, url: shownUrl(start), evidence, baseline, isAutomatic };
  const base = baseOf(attempt);

  if (!finding) {
    // Nothing can close, so only a denial or a failure is worth another request.
    const { status } = end.page;
    if (!isDenial(status) && !isFailure(status)) return undefined;
    const { first } = await site.look(end.request.origin, base ?? '/');
    return sharedStatusDoubt(setting, status, first.status, `the target's root`);
  }
  const answers: Answer[] = [
    { page: end.page, isPartial: end.isPartial, stage: start === end ? 'first' : 'last' },
  ];
  // Where the finding matched without a redirect, the redirect is itself the new answer.
  const found = parseTarget(finding.matchedAt ?? '');
  if (start !== end && found && isAtPath(request, found.path))
    answers.push({ page: start.page, stage: 'first' });
  const landing = await landingOf(site, end);
  if (landing && !isRootRequest(request)) answers.push({ page: landing.last, stage: 'last' });
  let doubt = landing && landingDoubt(setting, end.request, landing);
  for (const answer of answers)
    doubt ??= await (isRootRequest(request)
      ? madeUpPathDoubt(setting, answer)
      : rootDoubt(setting, answer, base));
  return doubt ?? serverDoubt(setting, end.page);
}

/** The part of the control that sends control requests. A site that has moved is judged where it went. */
export async function answerDoubt(
  attempt: Attempt,
  site: Site,
  isAutomatic: boolean,
): Promise<string | undefined> {
  for (const chain of judgedChains(attempt)) {
    const doubt =
      attempt.run.finding && moveOf(chain) ? undefined : await chainDoubt(attempt, chain, site, isAutomatic);
    if (doubt) return doubt;
  }
  return undefined;
}
