import { Readable } from 'node:stream';
import { z } from 'zod';
import { GlacisError } from '../../primitives/errors.js';
import type { RetestFragment, RetestOptions } from '../generated/operations.js';
import { defineRoute, type Route } from '../route.js';
import { found } from '../stored-documents.js';
import { FindingRetestResult, RetestResult, toFindingRetestResult, toRetestResult } from './retest-result.js';

const Options = z.object({
  socks5_proxy: z
    .string()
    .nullish()
    .describe("`socks5://[user:password@]host:port`, or a tunnel's name or id."),
  tunnel_id: z.string().nullish(),
  direct: z.boolean().nullish().describe('Forget the tunnel that the finding was last given.'),
  allow_intrusive: z.boolean().nullish().describe('Run the template even if it is tagged `intrusive`.'),
});

const PARAMS = {
  proxy: 'socks5_proxy',
  tunnelId: 'tunnel_id',
  source: 'template_encoded',
  template: 'template_id',
};

function toOptions(body: z.output<typeof Options>): RetestOptions {
  return {
    proxy: body.socks5_proxy,
    tunnelId: body.tunnel_id || undefined,
    isDirect: body.direct,
    allowIntrusive: body.allow_intrusive,
  };
}

function supported(retest: { completed: RetestFragment } | null): RetestFragment {
  const { completed } = found(retest, 'retest');
  if (completed.verdict === 'UNSUPPORTED')
    throw new GlacisError('UNSUPPORTED', completed.reason ?? 'The template is not supported.');
  return completed;
}

function messageFor({ reason }: RetestFragment): string {
  return reason ?? 'The check still matches.';
}

function decodeTemplate(encoded: string): AsyncIterable<Uint8Array> {
  if (!/^[\w+/\s-]+[=\s]*$/.test(encoded)) {
    throw new GlacisError(
      'INVALID_TEMPLATE',
      "template_encoded must be the template's YAML in base64.",
      'template_encoded',
    );
  }
  return Readable.from([Buffer.from(encoded, 'base64')]);
}

const RetestReply = z.object({ message: z.string(), results: RetestResult });

export const retestRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/v1/scans/{vuln_id}/retest',
    operationId: 'retestFinding',
    summary: 'Retest a finding, and wait for the verdict',
    body: Options,
    params: PARAMS,
    response: z.object({ message: z.string(), results: FindingRetestResult }),
    async handle({ id, body, execute, naming }) {
      const retest = supported(
        (await execute('RetestFinding', { id, options: toOptions(body) })).findingRetest.retest,
      );
      return { message: messageFor(retest), results: toFindingRetestResult(retest, naming) };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/retest',
    operationId: 'createRetest',
    summary: 'Run a template against a target, and wait for the verdict',
    body: Options.extend({
      target: z.string().nullish(),
      template_encoded: z.string().nullish().describe('YAML in base64.'),
      template_id: z.string().nullish(),
      template_path: z.string().nullish(),
      template_url: z.string().nullish().describe('Looked up among the loaded templates, never fetched.'),
      vuln_id: z.string().nullish().describe('A finding, from which to take what is missing.'),
    }),
    params: PARAMS,
    response: RetestReply,
    async handle({ body, execute, naming }) {
      const data = await execute('CreateRetest', {
        target: body.target,
        source: body.template_encoded ? decodeTemplate(body.template_encoded) : undefined,
        template: body.template_id || body.template_path || body.template_url,
        findingId: body.vuln_id || undefined,
        options: toOptions(body),
      });
      const retest = supported(data.retestCreate.retest);
      return { message: messageFor(retest), results: toRetestResult(retest, naming) };
    },
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/retest/{vuln_id}',
    operationId: 'getRetest',
    summary: "Get a finding's latest retest, or an ad-hoc one, waiting for it if need be",
    response: RetestReply,
    async handle({ id, execute, naming }) {
      const { retest, finding } = await execute('GetRetest', { id });
      const { completed } = found(retest ?? finding?.retests.nodes[0], 'retest');
      return { message: messageFor(completed), results: toRetestResult(completed, naming) };
    },
  }),
];
