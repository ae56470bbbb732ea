// A subgraph that knows who owns what. It has never seen Glacis's ids, so it names assets by host and port.
import { readFileSync } from 'node:fs';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';

/** @typedef {{ host: string, port: number | null }} Endpoint */

/** @type {{ name: string, email: string, assets: Endpoint[], wholeHosts?: string[] }[]} */
const owners = JSON.parse(readFileSync(new URL('owners.json', import.meta.url), 'utf8'));

export const ownersTypeDefs = parse(/* GraphQL */ `
  extend schema
    @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key", "@external", "@requires"])

  type Query {
    owners: [Owner!]!
  }

  type Owner {
    name: String!
    email: String!
    "Null in place of one that the caller's team does not have in Glacis."
    assets: [Asset]!
  }

  type Asset @key(fields: "host port") {
    host: String!
    port: Int
    owner: Owner
  }

  type Finding @key(fields: "id") {
    id: ID!
    host: String! @external
    port: Int @external
    priority: Int! @external
    "Whom to tell: the pager if it is urgent, and else its owner, if it has one."
    contact: String @requires(fields: "host port priority")
  }
`);

/** @param {Endpoint} endpoint */
const ownerOf = ({ host, port }) =>
  owners.find(
    ({ assets, wholeHosts }) =>
      wholeHosts?.includes(host) || assets.some((asset) => asset.host === host && asset.port === port),
  );

const resolvers = {
  Query: { owners: () => owners },
  Asset: { owner: ownerOf },
  Finding: {
    /** @param {Endpoint & { priority: number }} finding */
    contact: (finding) => (finding.priority <= 2 ? 'pager@example.com' : ownerOf(finding)?.email),
  },
};

export const ownersSchema = buildSubgraphSchema({ typeDefs: ownersTypeDefs, resolvers });
