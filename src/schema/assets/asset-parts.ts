import type { KnownService } from '../../domain/assets/asset-state.js';
import type { AutonomousSystem, Certificate, Transport } from '../../importers/assets/asset-record.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';

export const AutonomousSystemType = builder.objectRef<AutonomousSystem>('AutonomousSystem').implement({
  description: "The network that an asset's address belongs to. A field is null where the tool gave none.",
  fields: (t) => ({
    number: t.exposeString('number', { nullable: true, description: 'Like `AS64496`.' }),
    name: t.exposeString('name', { nullable: true, description: 'Who runs it.' }),
    country: t.exposeString('country', { nullable: true, description: 'A two-letter code.' }),
    ranges: t.exposeStringList('ranges', { description: 'Its CIDR ranges.' }),
  }),
});

export const CertificateType = builder.objectRef<Certificate>('Certificate').implement({
  description:
    'A TLS certificate, as the tool judged it at the time. A field is null where the tool gave none.',
  fields: (t) => ({
    serialNumber: t.exposeString('serialNumber', { nullable: true, description: 'In hex, with colons.' }),
    subjectCommonName: t.exposeString('subjectCommonName', {
      nullable: true,
      description: "The subject's CN.",
    }),
    subjectAlternativeNames: t.exposeStringList('subjectAlternativeNames', {
      description: 'The names it is valid for.',
    }),
    subjectOrganization: t.exposeString('subjectOrganization', {
      nullable: true,
      description: 'Whom it was issued to.',
    }),
    issuerOrganization: t.exposeString('issuerOrganization', {
      nullable: true,
      description: 'Who issued it.',
    }),
    notBefore: t.expose('notBefore', {
      type: 'DateTime',
      nullable: true,
      description: 'When it became valid.',
    }),
    notAfter: t.expose('notAfter', { type: 'DateTime', nullable: true, description: 'When it expires.' }),
    isExpired: t.exposeBoolean('isExpired', { description: 'It had expired.' }),
    isSelfSigned: t.exposeBoolean('isSelfSigned', { description: 'It is its own issuer.' }),
    isMismatched: t.exposeBoolean('isMismatched', { description: 'It is not for this host.' }),
    isRevoked: t.exposeBoolean('isRevoked', { description: 'Its issuer had revoked it.' }),
    isUntrusted: t.exposeBoolean('isUntrusted', { description: 'Its chain leads to no trusted root.' }),
  }),
});

const TransportEnum = describedEnum<Transport>('Transport', 'The protocol beneath a service.', {
  TCP: 'TCP, which is assumed where a tool does not say.',
  UDP: 'UDP.',
  SCTP: 'SCTP.',
});

export const AssetServiceType = builder.objectRef<KnownService>('AssetService').implement({
  description: "What listens on an asset's port, over one transport. A field is null where no tool has said.",
  fields: (t) => ({
    transport: t.expose('transport', {
      type: TransportEnum,
      description: 'The transport that it listens on.',
    }),
    name: t.exposeString('name', {
      nullable: true,
      description: 'The protocol that it spoke when probed, like `ssh`.',
    }),
    product: t.exposeString('product', { nullable: true, description: 'Its software, like `OpenSSH`.' }),
    version: t.exposeString('version', { nullable: true, description: 'The version of that software.' }),
    missingSince: t.expose('missingSince', {
      type: 'DateTime',
      nullable: true,
      description: 'When a scan first reported it closed. Null if it has been seen since.',
    }),
  }),
});
