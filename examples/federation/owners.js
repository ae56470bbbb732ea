// A subgraph that knows who owns what. It has never seen Glacis's ids, so it names assets by host and port.
import { readFileSync } from 'node:fs';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';

/** @typedef {{ host: string, port: number | null }} Endpoint */

/** @type {{ name: string, email: string, assets: Endpoint[] }[]} */
const owners = JSON.parse(readFileSync(new URL('owners.json', import.meta.url), 'utf8'));

const typeDefs = parse(/* GraphQL */ `
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.6", import: ["@key"])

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
`);

const resolvers = {
  Query: { owners: () => owners },
  Asset: {
    /** @param {Endpoint} endpoint */
    owner: ({ host, port }) =>
      owners.find(({ assets }) => assets.some((asset) => asset.host === host && asset.port === port)),
  },
};

export const ownersSchema = buildSubgraphSchema({ typeDefs, resolvers });
