import '../scalars.js';
import '../scans/controls.js';
import '../scans/scan-create.js';
import '../assets/asset-buckets.js';
import './changes.js';
import '../findings/finding-figures.js';
import '../filters/group-expansion.js';
import '../assets/groups.js';
