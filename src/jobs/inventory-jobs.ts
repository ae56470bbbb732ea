import type { JobHandlers, Tick } from './job.js';

export const INVENTORY_JOBS: JobHandlers = {};
export const INVENTORY_TICKS: Tick[] = [];
