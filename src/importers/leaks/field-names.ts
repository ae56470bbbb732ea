/** Each field's spellings, best first, in lower case and without punctuation. */
const SPELLINGS = {
  username: ['username', 'email', 'emailaddress', 'login', 'user', 'account'],
  password: ['password', 'passwordplaintext', 'plaintextpassword', 'passwordhash', 'passwd', 'pass', 'pwd'],
  url: ['url', 'targeturl', 'loginurl', 'website', 'site', 'targetsubdomain', 'targetdomain'],
  loggedAt: ['logdate', 'infectedtime', 'infecteddate', 'breachdate', 'date'],
  deviceIp: ['deviceip', 'ipaddresses', 'ipaddress', 'ip'],
  hardwareId: ['hardwareid', 'infectedmachineid', 'machineid', 'hwid'],
  hostname: ['hostname', 'userhostname', 'computername'],
  hostUsername: ['hostusername', 'usersysregisteredowner'],
  os: ['os', 'useros', 'operatingsystem'],
  malwarePath: ['malwarepath', 'infectedpath'],
  country: ['country', 'countrycode'],
  source: ['source', 'breach', 'breachtitle'],
  status: ['status'],
};

export type LeakField = keyof typeof SPELLINGS;

/** For each field, the places of the columns or keys that hold it, best first. */
export type Layout = Record<LeakField, number[]>;

export function layoutOf(names: string[]): Layout {
  const places = new Map<string, number[]>();
  for (const [place, name] of names.entries()) {
    const plain = name.toLowerCase().replaceAll(/[^a-z\d]/g, '');
    const known = places.get(plain);
    if (known) known.push(place);
    else places.set(plain, [place]);
  }
  return Object.fromEntries(
    Object.entries(SPELLINGS).map(([field, spellings]) => [
      field,
      spellings.flatMap((spelling) => places.get(spelling) ?? []),
    ]),
  ) as Layout;
}
