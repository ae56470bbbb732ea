import '../shared/scalars.js';
import '../runs/controls.js';
import '../runs/scan-create.js';
import './asset-buckets.js';
import './changes.js';
import './finding-figures.js';
import './group-expansion.js';
import './groups.js';
