import type { Route } from '../route.js';

export const inventoryRoutes: Route[] = [];
