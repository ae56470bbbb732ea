import '../shared/scalars.js';
