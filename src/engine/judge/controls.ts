import { type Control, CONTROL_NAMES, type ControlName, type Judgement } from '../check-types.js';
import type { Doubt } from '../problems.js';

export const held = (name: ControlName, detail: string): Control => ({ name, outcome: 'HELD', detail });
export const failed = (name: ControlName, detail: string): Control => ({ name, outcome: 'FAILED', detail });
export const skipped = (name: ControlName, detail: string): Control => ({ name, outcome: 'SKIPPED', detail });

export function failedBy({ control, message }: Doubt): Control {
  return failed(control, message);
}

/** A miss is a fix only if no control failed. The first failure in `weighed` gives the reason. */
export function judgementOf(weighed: Control[], reasonForFix = ''): Judgement {
  const failures = weighed.filter(({ outcome }) => outcome === 'FAILED');
  const controls = CONTROL_NAMES.map(
    (name) =>
      [...failures, ...weighed].find((control) => control.name === name) ??
      skipped(name, 'Another control had failed.'),
  );
  return failures[0]
    ? { verdict: 'INCONCLUSIVE', reason: failures[0].detail, controls }
    : { verdict: 'NOT_REPRODUCED', reason: reasonForFix, controls };
}
