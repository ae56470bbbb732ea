export interface Sizes {
  findings: number;
  assets: number;
  templates: number;
  vulnerabilities: number;
  leaks: number;
}

export const FULL: Sizes = {
  findings: 1_000_000,
  assets: 200_000,
  templates: 12_000,
  vulnerabilities: 300_000,
  leaks: 200_000,
};

export const QUICK: Sizes = {
  findings: 30_000,
  assets: 6000,
  templates: 1200,
  vulnerabilities: 9000,
  leaks: 6000,
};

/** The public library is as large for a small estate as for a big one. */
export function tenthOf({ findings, assets, templates, vulnerabilities, leaks }: Sizes): Sizes {
  return {
    findings: findings / 10,
    assets: assets / 10,
    templates,
    vulnerabilities: vulnerabilities / 10,
    leaks: leaks / 10,
  };
}

/** One team, which every measurement asks as, owns nine tenths. These share the rest. */
export const SMALL_TEAMS = 50;
