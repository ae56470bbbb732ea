import { SLICE_JOB } from '../domain/scans/executions.js';
import { fireDueSchedules } from '../domain/scans/fire-schedules.js';
import { runSlice } from '../domain/scans/run-slice.js';
import type { JobHandlers, Tick } from './job.js';

export const INVENTORY_JOBS: JobHandlers = {
  [SLICE_JOB]: ({ database, teamId, id, attempt, signal }) =>
    runSlice(database.storeOf(teamId), id, { attempt, signal }),
};

export const INVENTORY_TICKS: Tick[] = [
  { everyMs: 5000, run: (database) => fireDueSchedules(database, new Date()) },
];
