import { NEW_LEAKS } from '../../domain/reports/changes.js';
import { ChangesType } from '../reports/changes.js';
import { leakConnection } from './queries.js';

leakConnection.addTo(ChangesType, 'newLeaks', 'Leaks that were first imported. For members.', NEW_LEAKS);
