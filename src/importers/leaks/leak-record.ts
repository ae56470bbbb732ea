/** What a leak says besides its identity. A later file may fill in what an earlier one left out. */
export const LEAK_DETAILS = [
  'deviceIp',
  'hardwareId',
  'hostname',
  'hostUsername',
  'os',
  'malwarePath',
  'country',
  'source',
] as const;

export interface Login {
  username: string;
  /** Where the login is an email address. */
  loginDomain?: string;
}

export interface Site {
  url: string;
  urlHost?: string;
  urlPort?: number;
}

/** An exposed login. It has no place for the password. */
export interface LeakRecord
  extends Login, Partial<Site>, Partial<Record<(typeof LEAK_DETAILS)[number], string>> {
  hasPassword: boolean;
  loggedAt?: Date;
  isFixed: boolean;
}
