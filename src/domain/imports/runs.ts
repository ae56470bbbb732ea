import type { ImportKind } from '../../db/generated/prisma/client.js';

/** Scans and enumerations are both runs: named occasions on which findings, or assets, were seen. */
export interface RunKind {
  table: 'scan' | 'enumeration';
  importKind: ImportKind;
}

export const SCAN: RunKind = { table: 'scan', importKind: 'FINDINGS' };
export const ENUMERATION: RunKind = { table: 'enumeration', importKind: 'ASSETS' };
