const MEGABYTE = 1024 * 1024;

/** Keep docs/limits.md in step. */
export const LIMITS = {
  defaultPageSize: 100,
  pageSize: 1000,
  jsonBodyBytes: 10 * MEGABYTE,
  importBytes: 8192 * MEGABYTE,
  recordBytes: 32 * MEGABYTE,
  recordNesting: 32,
  /** What a report says about its results apart from them, like the rules of a SARIF run. */
  reportContextBytes: 128 * MEGABYTE,
  listedRejections: 1000,
  gateFindings: 100,
  evidencePerFinding: 5,
  queryDepth: 12,
  queryTokens: 10_000,
  queryAliases: 100,
  introspectionAliases: 10,
  rowsPerOperation: 100_000,
  representations: 10_000,
  possibleRows: 20_000_000,
  argumentValues: 100_000,
  argumentBytes: 20 * MEGABYTE,
  answerBytes: 48 * MEGABYTE,
  answerValues: 2_000_000,
  awaitedValues: 60_000,
  readBytes: 128 * MEGABYTE,
  readMs: 60_000,
  statementBytes: 48 * MEGABYTE,
  statementMs: 30_000,
  /** On the embedded database, for how long a read may keep other work waiting. */
  holdUpMs: 1500,
  jsonValues: 250_000,
  xmlElements: 500_000,
  csvCells: 10_000,
  headerBytes: MEGABYTE / 4,
  filterValues: 10_000,
  filterNesting: 3,
  searchLength: 4000,
  searchNesting: 32,
  vulnerabilityPageSize: 10_000,
  templateBytes: 8 * MEGABYTE,
  templateNesting: 64,
  templateTokens: 500_000,
  templateUploadBytes: 64 * MEGABYTE,
  templateUploadFiles: 10_000,
  retestsAtOnce: 10_000,
  verdictWaitMs: 170_000,
  owners: 1000,
  ownerRules: 100_000,
  ownerRanges: 5000,
  savedViews: 50,
  webhooks: 20,
  webhookItems: 20,
  nameLength: 200,
  reasonLength: 2000,
  commentLength: 10_000,
  trendPeriods: 1000,
  labelsPerChange: 100,
} as const;

export function formatBytes(bytes: number): string {
  const megabytes = bytes / MEGABYTE;
  if (megabytes < 1) return `${bytes / 1024} KB`;
  return megabytes >= 1024 ? `${megabytes / 1024} GB` : `${megabytes} MB`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}
