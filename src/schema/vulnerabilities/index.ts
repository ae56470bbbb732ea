import '../feeds/feed.js';
import './possibly-affected.js';
import './queries.js';
import './search.js';
