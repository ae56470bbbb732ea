import '../shared/scalars.js';
import '../audit/audit-entry.js';
import './mutations.js';
import './queries.js';
import './statistics.js';
import './changes.js';
