import { InvalidArgumentError, Option, type Command } from 'commander';
import { formatCount, LIMITS } from '../primitives/limits.js';
import { connect } from './client.js';
import { findingFiltersHelp, readFindingFilter } from './filters.js';
import { type Finding, listFindings, nameCell, placeCell, statusCell } from './finding-rows.js';
import { type GlobalOptions, report, tableWithRemarks, warn } from './output.js';

interface FindingsOptions extends GlobalOptions {
  limit?: number;
  all?: boolean;
}

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It takes a whole number, from 1.');
  return Number(text);
}

/** Why a live finding's latest check settled nothing. */
function doubtOf({ isLive, lastCheck: { verdict, reason } }: Finding): string | undefined {
  return isLive && (verdict === 'INCONCLUSIVE' || verdict === 'UNSUPPORTED')
    ? `${verdict.toLowerCase()}: ${reason}`
    : undefined;
}

function findingTable(findings: Finding[]): string[] {
  return tableWithRemarks(
    ['ID', 'SEVERITY', 'STATUS', 'NAME', 'PLACE', 'MISSING SINCE'],
    findings.map((finding) => ({
      cells: [
        finding.id,
        finding.severity.toLowerCase(),
        statusCell(finding),
        nameCell(finding),
        placeCell(finding),
        finding.missingSince?.slice(0, 10) ?? '',
      ],
      remark: doubtOf(finding),
    })),
  );
}

async function list(filters: string[], _options: unknown, command: Command): Promise<void> {
  const { all, json, limit } = command.optsWithGlobals<FindingsOptions>();
  const client = await connect(command);
  const filter = await readFindingFilter(client, filters);
  // A program would take a part for the whole.
  const defaultLimit = all || json ? Infinity : LIMITS.defaultPageSize;
  const { findings, hasMore } = await listFindings(client, filter, limit ?? defaultLimit);
  report(command, findings, findings.length > 0 ? findingTable(findings) : ['No finding matches.']);
  if (!hasMore) return;
  const { totalCount } = await client.graphql<{ totalCount: number }>(
    'query ($filter: FindingFilter) { findings(filter: $filter) { totalCount } }',
    { filter },
  );
  warn(
    `Showing ${formatCount(findings.length)} of ${formatCount(totalCount)} findings. Narrow the filter, or use --all.`,
  );
}

export function addFindingsCommand(program: Command): void {
  program
    .command('findings')
    .description('list findings, the most severe first')
    .argument('[filters...]', 'like severity=high,critical or vuln_status=live')
    .option(
      '--limit <count>',
      `show this many; ${LIMITS.defaultPageSize} by default, and all with --json`,
      parseLimit,
    )
    .addOption(new Option('--all', 'show all').conflicts('limit'))
    .addHelpText('after', findingFiltersHelp)
    .action(list);
}
