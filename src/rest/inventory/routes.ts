import type { Route } from '../route.js';
import { bucketRoutes } from './bucket-routes.js';
import { bulkRoutes } from './bulk-routes.js';
import { exportRoutes } from './export-routes.js';
import { groupRoutes } from './group-routes.js';

export const inventoryRoutes: Route[] = [...groupRoutes, ...bulkRoutes, ...bucketRoutes, ...exportRoutes];
