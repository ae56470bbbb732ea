import type { Route } from '../route.js';
import { bucketRoutes } from './bucket-routes.js';
import { bulkRoutes } from './bulk-routes.js';
import { executionRoutes } from './execution-routes.js';
import { exportRoutes } from './export-routes.js';
import { groupRoutes } from './group-routes.js';
import { scheduleRoutes } from './schedule-routes.js';

export const inventoryRoutes: Route[] = [
  ...groupRoutes,
  ...bulkRoutes,
  ...bucketRoutes,
  ...exportRoutes,
  ...executionRoutes,
  ...scheduleRoutes,
];
