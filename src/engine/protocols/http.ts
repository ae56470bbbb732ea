import { toText } from '../bytes.js';
import { buildRequest, type HttpStep } from '../http/build-request.js';
import { curlCommandOf, type HttpExchange, serialize, urlOf } from '../http/message.js';
import { doubtAbout } from '../http/response-doubts.js';
import { headText, responseFields } from '../http/response-fields.js';
import type { HttpSession } from '../http/session.js';
import { Doubt } from '../problems.js';
import { asEvidence, type Observed, type Run, UnresolvedMarker } from '../run.js';
import type { HttpBlock } from '../template/model.js';

function observeHop(run: Run, step: HttpStep, number: number, hop: HttpExchange): Promise<Observed> {
  const { request, response, ip } = hop;
  const fields = responseFields(hop, (name) => run.mentions(name));
  for (const [name, value] of fields) {
    if (run.mentions(`${name}_${number}`)) step.numbered.set(`${name}_${number}`, value);
  }
  const curlCommand = curlCommandOf(request);
  return run.observe(step, {
    fields,
    matchedAt: toText(urlOf(request)),
    ip,
    request: asEvidence(serialize(request)),
    response: asEvidence(headText(response) + response.body.bytes),
    curlCommand: curlCommand && asEvidence(curlCommand),
  });
}

/** Matches every hop of a redirect. The last comes last, so that it is the one that later requests remember. */
async function observeHops(
  run: Run,
  step: HttpStep,
  number: number,
  hops: HttpExchange[],
): Promise<Observed[]> {
  const observed: Observed[] = [];
  const firstNewHit = run.ownHits.length;
  for (const [index, hop] of hops.entries()) {
    const isLast = index === hops.length - 1;
    const shown = isLast ? hop : { ...hop, response: { ...hop.response, body: { bytes: '' } } };
    const newHit = run.ownHits.length;
    const result = await observeHop(run, step, number, shown);
    // The last hop's hit is the better evidence, so it goes first.
    run.ownHits.splice(firstNewHit, 0, ...run.ownHits.splice(newHit));
    const doubt = doubtAbout(shown, step.block, result.outcome);
    if (doubt) run.doubts.push(doubt);
    observed.push(result);
  }
  return observed;
}

export async function runHttpBlock(run: Run, block: HttpBlock, session: HttpSession): Promise<boolean> {
  const target = await session.webTarget();
  let isSatisfied = false;
  for (const [round, payloads] of block.combinations.entries()) {
    const step: HttpStep = { block, target, payloads, numbered: new Map() };
    for (const [index, written] of block.requests.entries()) {
      if (round > 0 && written.form === 'raw' && written.isSentOnce) continue;
      const request = await run.attempt(() => buildRequest(run, step, written));
      if (request instanceof UnresolvedMarker) break;
      if (request instanceof Doubt) continue;
      const observed = await observeHops(run, step, index + 1, await session.fetch(request, block));
      isSatisfied ||= observed.some((one) => one.isSatisfied);
      if (observed.some(({ endsBlock }) => endsBlock)) return true;
    }
  }
  return isSatisfied;
}
