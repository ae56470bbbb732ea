import { expect, onTestFinished, test, vi } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { TRANSPORTS } from '../support/subscriptions.js';

test('a subscriber that goes away is no longer listened for', async () => {
  const server = await serveInProcess();
  onTestFinished(() => server.close());
  const team = await newTeam(server);
  const stopListening = vi.fn<() => void>();
  const listen = vi.spyOn(server.database.storeOf(team.teamId), 'listen').mockReturnValue(stopListening);

  const { leave } = await TRANSPORTS['server-sent events'](team, 'subscription { retestCompleted { id } }');
  await expect.poll(() => listen.mock.calls).toHaveLength(1);
  leave();
  await expect.poll(() => stopListening.mock.calls).toHaveLength(1);
});
