import { createClient } from 'graphql-ws';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';

/** Each gives `{ events, ended }`, once the server is following. `ended` resolves however the subscription ends. */
export const TRANSPORTS = {
  async 'server-sent events'(client, query, variables = {}, mayRead = Promise.resolve()) {
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    const response = await fetch(client.url + client.graphqlPath, {
      method: 'POST',
      headers: { ...client.headers, 'Content-Type': 'application/json', Accept: 'text/event-stream' },
      body: JSON.stringify({ query, variables }),
      signal: abort.signal,
    });
    const events = [];
    const read = async () => {
      await mayRead;
      let text = '';
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        const messages = (text + chunk).split('\n\n');
        text = messages.pop();
        for (const message of messages)
          events.push(...[...message.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data)));
      }
    };
    return { events, ended: read().catch(() => {}), leave: () => abort.abort() };
  },

  async 'graphql-ws'(client, query) {
    const socket = createClient({
      url: client.url.replace('http', 'ws') + client.graphqlPath,
      webSocketImpl: WebSocket,
      connectionParams: client.headers,
      retryAttempts: 0,
      lazyCloseTimeout: 60_000,
    });
    onTestFinished(() => socket.terminate());
    const events = [];
    const ended = new Promise((resolve) => {
      socket.subscribe(
        { query },
        {
          next: (event) => events.push(event),
          error: (errors) => resolve(events.push({ errors })),
          complete: () => resolve(0),
        },
      );
    });
    // The protocol does not acknowledge a subscription. Queries that come after it, and take longer, stand in.
    for (let round = 0; round < 3; round += 1)
      await socket.iterate({ query: '{ findings { totalCount nodes { id } } }' }).next();
    return { events, ended };
  },
};
