import { expect, onTestFinished, test } from 'vitest';
import { registerReplica } from '../../src/domain/network/replicas.js';
import { site } from '../engine/support/servers.js';
import { createClient } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { allowLoopback } from '../support/practice.js';

test.each(['127.0.0.1', '0.0.0.0'])(
  'a replica on %s is no target and no receiver, until it has stopped or long been silent',
  async (host) => {
    const server = await serveInProcess();
    onTestFinished(() => server.close());
    const operator = createClient(server);
    await allowLoopback(operator);
    // A site of the test's stands in for the replica. Only addresses are judged, and nothing is sent.
    const { url } = await site(() => undefined);
    const refusals = async () =>
      (
        await operator.graphql(
          `mutation { webhookCreate(input: {name: "n", url: "${url}", format: SLACK, events: [LEAK_CREATED]}) { userErrors { message } } }`,
        )
      ).userErrors;
    const register = () => registerReplica(server.database, { host, port: Number(new URL(url).port) });
    expect(await server.database.prisma.replica.findMany()).toMatchObject([
      { hosts: ['127.0.0.1'], port: Number(new URL(server.url).port) },
    ]);

    const withdraw = await register();
    expect(await refusals()).toEqual([{ message: expect.stringContaining('Glacis itself') }]);
    await withdraw();
    expect(await refusals()).toEqual([]);

    onTestFinished(await register());
    await server.database.prisma.replica.updateMany({ data: { seenAt: new Date(Date.now() - 3_600_000) } });
    expect(await refusals()).toEqual([]);
  },
);
