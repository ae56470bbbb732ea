import { findConfirmingTemplates } from '../../domain/checks/confirming-templates.js';
import { FINDING_LIST } from '../../domain/findings/finding-list.js';
import { RELATED_FINDINGS } from '../../domain/findings/shared-fixes.js';
import { runsTemplates } from '../../primitives/vocabulary.js';
import { builder, optional } from '../builder.js';
import { linkedConnection } from '../lists/list-fields.js';
import { byId, loader } from '../loaders.js';
import { reading } from '../look-ahead.js';
import { loadTemplate, TemplateType } from '../templates/template.js';
import { FindingType } from './finding.js';

const loadConfirmingTemplate = loader(byId(findConfirmingTemplates));

builder.objectFields(FindingType, (t) => ({
  relatedFindings: t.field(
    linkedConnection(
      FINDING_LIST,
      RELATED_FINDINGS,
      "Other tools' findings with a CVE of this one, on its host and port.",
    ),
  ),
  confirmingTemplate: t.field({
    type: TemplateType,
    ...optional(
      "For another tool's finding: a template that checks for a CVE of it, which a retest runs. Null if none is loaded.",
    ),
    ...reading(
      FindingType,
      ['tool', 'transport', 'definitionId'],
      async ({ tool, transport, definitionId }, _args, context) => {
        const offer =
          runsTemplates(tool) || transport ? undefined : await loadConfirmingTemplate(context, definitionId);
        return offer ? loadTemplate(context, offer.templateId) : null;
      },
    ),
  }),
}));
