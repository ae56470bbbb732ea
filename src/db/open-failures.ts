import { codeOf, messageOf } from '../primitives/errors.js';

const UNCHECKED = 'or sslmode=no-verify to encrypt without that check';

/** Each is matched against an error's code and message. */
const ADVICE: [RegExp, string][] = [
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID /,
    `Unlike psql, Glacis checks the server's name under every sslmode. In DATABASE_URL, use a name that the certificate has, ${UNCHECKED}.`,
  ],
  [
    /^(?:\w*CERT\w*|UNABLE_TO_VERIFY_LEAF_SIGNATURE) /,
    `Unlike psql, Glacis checks the certificate under sslmode=require too. In DATABASE_URL, set sslrootcert=/path/to/ca.pem, ${UNCHECKED}.`,
  ],
  [/does not support SSL/, 'To connect without TLS, set sslmode=disable in DATABASE_URL.'],
  [
    /^28000 .*(?:no encryption|SSL off|SSL connection is required)/,
    'If it takes only TLS, set sslmode=verify-full in DATABASE_URL.',
  ],
  [/^(?:ENOSPC|53100|25006) |No space left/, 'The disk is full, or the database is read-only.'],
];

/** The driver's own words, and what to do where they do not say. */
export function explainOpenFailure(error: unknown): string {
  const message = messageOf(error);
  const [, advice] = ADVICE.find(([pattern]) => pattern.test(`${codeOf(error)} ${message}`)) ?? [];
  return advice ? `${message.replace(/\.$/, '')}. ${advice}` : message;
}
