import { DAY_MS } from '../../primitives/time.js';

/** Whole days, and none for a time in the future. */
export function daysSince(time: Date | null): number | null {
  return time && Math.max(0, Math.floor((Date.now() - time.getTime()) / DAY_MS));
}
