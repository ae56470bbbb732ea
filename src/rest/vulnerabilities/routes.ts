import type { Route } from '../route.js';

export const vulnerabilityRoutes: Route[] = [];
