import fc from 'fast-check';

/** Seeded, so that a failure here is a failure everywhere. */
export const holds = (property, numRuns = 200) => fc.assert(property, { seed: 20_260_301, numRuns });

/** The bytes, cut at these places. */
export async function* inChunks(content, cuts = []) {
  const bytes = Buffer.from(content);
  const places = [
    0,
    ...cuts.map((cut) => cut % (bytes.length + 1)).toSorted((first, second) => first - second),
    bytes.length,
  ];
  for (let index = 1; index < places.length; index += 1)
    yield bytes.subarray(places[index - 1], places[index]);
}

export const cuts = fc.array(fc.nat(), { maxLength: 12 });

export async function entriesOf(importer, content, places = []) {
  const entries = [];
  for await (const some of importer.read(inChunks(content, places))) entries.push(...some);
  return entries;
}
