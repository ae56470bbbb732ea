import '../shared/scalars.js';
import './asset-buckets.js';
import './changes.js';
import './finding-figures.js';
import './group-expansion.js';
import './groups.js';
