import { findNucleiChecks, nucleiCommandOf } from '../../domain/checks/nuclei-command.js';
import { builder, optional } from '../builder.js';
import { FindingType } from '../findings/finding.js';
import { byId, loader } from '../loaders.js';
import { reading } from '../look-ahead.js';

const loadNucleiCheck = loader(byId(findNucleiChecks));

builder.objectField(FindingType, 'nucleiCommand', (t) =>
  t.string({
    ...optional(
      "A line for a POSIX shell that has nuclei check this one finding, and imports the answer. Null if Glacis can retest it, or if it is another tool's.",
    ),
    ...reading(
      FindingType,
      ['definitionId', 'target', 'fuzzingParameter', 'fuzzingPosition'],
      async (finding, _args, context) => {
        const check = await loadNucleiCheck(context, finding.definitionId);
        return check && nucleiCommandOf(check, finding);
      },
    ),
  }),
);
