// Made for each run, so that the repository holds no private key.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

const hex = (text) => Buffer.from(text, 'hex');

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const attribute = (oid, value) => der(0x31, sequence(hex(oid), der(0x0c, value)));
const nameOf = (commonName, email) =>
  sequence(
    attribute('060355040a', 'Example Org'),
    attribute('0603550403', commonName),
    ...(email ? [attribute('06092a864886f70d010901', email)] : []),
  );
const extension = (oid, value) => sequence(hex(oid), der(0x04, value));

const SHA256_WITH_RSA = sequence(hex('06092a864886f70d01010b0500'));
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

/** Options for a TLS server. */
export function certificate({
  name = 'app.example.test',
  issuer = name,
  notAfter = '20991231000000Z',
  email = '',
  hasDnsNames = true,
} = {}) {
  const names = sequence(der(0x82, name), der(0x82, 'alias.example.test'));
  const extensions = hasDnsNames ? [extension('0603551d11', names)] : [];
  if (issuer !== name) extensions.push(extension('0603551d23', sequence(der(0x80, 'key'))));
  const body = sequence(
    hex('a003020102'),
    hex('02020abc'),
    SHA256_WITH_RSA,
    nameOf(issuer, email),
    sequence(der(0x18, '20000101000000Z'), der(0x18, notAfter)),
    nameOf(name, email),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(...extensions)),
  );
  const signed = sequence(body, SHA256_WITH_RSA, der(0x03, [0], sign('sha256', body, privateKey)));
  return {
    cert: new X509Certificate(signed).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
