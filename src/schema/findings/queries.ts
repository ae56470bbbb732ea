import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import { FindingFilterInput } from '../filters/filters.js';
import { defineConnection } from '../lists/connections.js';
import { FindingType, loadFindings } from './finding.js';

export const findingConnection = defineConnection({
  name: 'Finding',
  node: FindingType,
  load: loadFindings,
  list: FINDING_LIST,
  filter: FindingFilterInput,
  sortFields: {
    FIRST_SEEN: 'The earliest match.',
    LAST_SEEN: 'The latest match.',
    UPDATED: 'The latest change.',
    SEVERITY: 'From unknown up to critical.',
    PRIORITY: 'Ascending is most urgent first: by priority, then EPSS, then severity.',
    STATUS: 'Open, triaged, fix in progress, fixed, false positive, duplicate, accepted risk.',
    NAME: "The template's name.",
    TEMPLATE: "The template's id.",
    HOST: 'The host.',
    PORT: 'The port.',
    TARGET: 'The scanned input.',
  },
});

findingConnection.addToQuery('findings', "The team's findings.");
findingConnection.addLookup('finding');
