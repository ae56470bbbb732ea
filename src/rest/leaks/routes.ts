import type { Route } from '../route.js';

export const leakRoutes: Route[] = [];
