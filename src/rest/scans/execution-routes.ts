import { z } from 'zod';
import { AssetFiltersBody, toAssetFilter } from '../filters/asset-filters.js';
import { BLANK, nonBlankText } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { texts } from '../shapes.js';
import { found } from '../stored-documents.js';

const ScanBody = z
  .object({
    name: z.string().nullish(),
    targets: texts.nullish().describe('URLs, `host:port` pairs or hosts.'),
    exclude_targets: texts
      .nullish()
      .describe('URLs, `host:port` pairs, hosts, `*.domain` or ranges to leave alone.'),
    templates: texts.nullish().describe('Loaded templates, by id, path or folder.'),
    template_query: nonBlankText.nullish().describe('A search for templates, in the query language.'),
    private_templates: z
      .array(z.object({ name: z.string().nullish(), contents: z.string() }))
      .nullish()
      .describe("Saved as the team's own, as an upload would, and then run."),
    enumeration_ids: z
      .array(z.union([z.object({ id: z.string() }), z.string()]))
      .nullish()
      .describe('Enumerations or groups.'),
    asset_filters: AssetFiltersBody.nullish(),
    cve_id: nonBlankText.nullish().describe('Scan the assets that it possibly affects.'),
    socks5_proxy: z.string().nullish(),
    allow_intrusive: z.boolean().nullish(),
    schedule_only: z.boolean().nullish().describe('Only save it, to schedule later.'),
  })
  // Each of these lists narrows what the other keys select, so an empty one must not read as absent.
  .refine((body) => !(body.enumeration_ids?.length === 0 && (body.asset_filters || body.cve_id)), {
    path: ['enumeration_ids'],
    error: BLANK,
  })
  .refine(
    (body) =>
      !(
        body.templates?.length === 0 &&
        !body.private_templates?.length &&
        (body.template_query || body.cve_id)
      ),
    { path: ['templates'], error: BLANK },
  );

const Started = z.object({ id: z.string(), message: z.string() });
const Stopped = z.object({ message: z.string(), ok: z.boolean() });

export const executionRoutes: Route[] = [
  defineRoute({
    method: 'POST',
    path: '/v1/scans',
    operationId: 'createScan',
    summary: 'Run templates against targets or assets',
    body: ScanBody,
    params: {
      proxy: 'socks5_proxy',
      enumerationIds: 'enumeration_ids',
      excludedTargets: 'exclude_targets',
      privateTemplates: 'private_templates',
      filter: 'asset_filters',
      query: undefined,
    },
    response: Started,
    async handle({ body, execute }) {
      const input = {
        name: body.name,
        targets: body.targets,
        assetFilter: body.asset_filters && toAssetFilter(body.asset_filters),
        enumerationIds: body.enumeration_ids?.map((each) => (typeof each === 'string' ? each : each.id)),
        cveId: body.cve_id,
        excludedTargets: body.exclude_targets,
        templates: body.templates,
        privateTemplates: body.private_templates?.map(({ name, contents }) => ({
          filename: name,
          source: contents,
        })),
        templateFilter: body.template_query ? { query: body.template_query } : undefined,
        proxy: body.socks5_proxy,
        allowIntrusive: body.allow_intrusive,
        isDeferred: body.schedule_only,
      };
      const { scan } = (await execute('CreateScan', { input })).scanCreate;
      return {
        id: found(scan, 'scan').id,
        message: body.schedule_only ? 'Saved the scan.' : 'Started the scan.',
      };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/scans/{scan_id}/rescan',
    operationId: 'rescan',
    summary: 'Run a scan again',
    response: Started,
    async handle({ id, execute }) {
      await execute('RunScan', { id });
      return { id, message: 'Started the scan again.' };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/scans/{scan_id}/stop',
    operationId: 'stopScan',
    summary: 'Stop a scan',
    response: Stopped,
    async handle({ id, execute }) {
      await execute('StopScan', { id });
      return { message: 'Glacis is no longer running the scan.', ok: true };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/asset/enumerate/{enumerate_id}/rescan',
    operationId: 'refreshEnumeration',
    summary: "Probe an enumeration's assets again",
    body: z.object({
      tunnel_id: nonBlankText.nullish().describe('The enumeration remembers it.'),
      direct: z.boolean().nullish().describe('Forget the tunnel that the enumeration was last given.'),
    }),
    params: { tunnelId: 'tunnel_id', isDirect: 'direct' },
    response: Started,
    async handle({ id, body, execute }) {
      const route = { tunnelId: body.tunnel_id, isDirect: body.direct };
      await execute('RefreshEnumeration', { id, route });
      return { id, message: 'Started the refresh.' };
    },
  }),
  defineRoute({
    method: 'POST',
    path: '/v1/asset/enumerate/{enumerate_id}/stop',
    operationId: 'stopEnumeration',
    summary: 'Stop a refresh',
    response: Stopped,
    async handle({ id, execute }) {
      await execute('StopEnumeration', { id });
      return { message: 'Glacis is no longer refreshing the enumeration.', ok: true };
    },
  }),
];
