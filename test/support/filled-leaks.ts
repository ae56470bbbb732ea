import { addScope, importLeaks, leak } from './leaks.js';

/** Both teams own example.com and share a login and a host, so that a query that forgets the team finds the other's. */
export async function fillLeaks(admin, operator, mark) {
  await addScope(operator, 'example.com');
  const marked = { url: `https://shared.example.com/${mark}`, hostname: mark, country: mark };
  await importLeaks(
    admin,
    ['walked@example.com', `${mark}@example.com`, `${mark}@example.org`].map((login) => leak(login, marked)),
  );
}

export const LEAK_BODIES = (id) => [
  { leakid: id },
  { leakid: id, status: 'fixed' },
  { leakids: [id], status: 'fixed' },
];

/** By the name of the argument or query parameter. */
export const LEAK_TEXTS = { domain: 'example.com' };
