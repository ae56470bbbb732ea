import { createServer } from 'node:http';
import { postgraphile } from 'postgraphile';
import { makePgService } from 'postgraphile/adaptors/pg';
import { grafserv } from 'postgraphile/grafserv/node';
import { PostGraphileAmberPreset } from 'postgraphile/presets/amber';

// All that it needs of Node 22, so that both sides can run on the same Node.
Promise.withResolvers ??= () => {
  const made = {};
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
};

const instance = postgraphile({
  extends: [PostGraphileAmberPreset],
  pgServices: [
    makePgService({ connectionString: `${process.env.DATABASE_URL}?options=-c jit=off`, pubsub: false }),
  ],
  grafserv: { graphqlOverGET: true },
});
const server = createServer();
await instance.createServ(grafserv).addTo(server);
server.listen(Number(process.env.GLACIS_PORT), '127.0.0.1');
