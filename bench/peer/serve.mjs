import { createServer } from 'node:http';
import { postgraphile } from 'postgraphile';
import { makePgService } from 'postgraphile/adaptors/pg';
import { grafserv } from 'postgraphile/grafserv/node';
import { PostGraphileAmberPreset } from 'postgraphile/presets/amber';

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
