import { assetRoutes } from './assets/routes.js';
import { findingListRoutes } from './findings/list-routes.js';
import { findingTriageRoutes } from './findings/triage-routes.js';
import { inventoryRoutes } from './inventory/routes.js';
import { leakRoutes } from './leaks/routes.js';
import { retestRoutes } from './retests/routes.js';
import { tunnelRoutes } from './retests/tunnel-routes.js';
import type { Route } from './route.js';
import { enumerationRoutes } from './runs/enumeration-routes.js';
import { scanRoutes } from './runs/scan-routes.js';
import { uploadRoutes } from './runs/upload-routes.js';
import { privateTemplateRoutes } from './templates/private-routes.js';
import { templateSearchRoutes } from './templates/search-routes.js';
import { shareRoutes } from './templates/share-routes.js';
import { userRoutes } from './user-routes.js';
import { vulnerabilityRoutes } from './vulnerabilities/routes.js';

const hasParameter = ({ path }: Route): number => Number(path.includes('{'));

/** Fixed paths come first, so that `/v1/scans/results` is never taken for a scan's id. */
export const ROUTES: readonly Route[] = [
  ...userRoutes,
  ...uploadRoutes,
  ...findingListRoutes,
  ...findingTriageRoutes,
  ...scanRoutes,
  ...assetRoutes,
  ...enumerationRoutes,
  ...templateSearchRoutes,
  ...privateTemplateRoutes,
  ...shareRoutes,
  ...retestRoutes,
  ...tunnelRoutes,
  ...vulnerabilityRoutes,
  ...inventoryRoutes,
  ...leakRoutes,
].toSorted((first, second) => hasParameter(first) - hasParameter(second));
