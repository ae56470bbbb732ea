import '../scalars.js';
import '../access/audit-entry.js';
import './mutations.js';
import './queries.js';
import './statistics.js';
import './changes.js';
