import { setImmediate } from 'node:timers/promises';

/**
 * Calls that come while one round of work is under way go together into the next. So work is never shared with
 * a call that came after it began, and it falls into batches by itself when calls come faster than it is done.
 */
export function gathering<Item, Result>(
  work: (items: Item[]) => Promise<Result>,
): (key: string, item: Item) => Promise<Result> {
  const rounds = new Map<string, { items: Item[]; hasBegun: boolean; result: Promise<Result> }>();
  return (key, item) => {
    const latest = rounds.get(key);
    if (latest && !latest.hasBegun) {
      latest.items.push(item);
      return latest.result;
    }
    const begin = async (): Promise<Result> => {
      round.hasBegun = true;
      try {
        return await work(round.items);
      } finally {
        if (rounds.get(key) === round) rounds.delete(key);
      }
    };
    const turn: Promise<unknown> = latest?.result ?? setImmediate();
    const round = { items: [item], hasBegun: false, result: turn.then(begin, begin) };
    rounds.set(key, round);
    return round.result;
  };
}
