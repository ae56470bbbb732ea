import { parseTemplate } from './template/parse-template.js';

export interface Assessment {
  /** The id that the source gives itself. Absent if it has none or is not YAML. */
  id?: string;
  problem?: { kind: 'invalid' | 'unsupported'; reason: string };
  isIntrusive: boolean;
  /** The most requests that the template calls for, without redirects. 0 where it has a problem. */
  requestCount: number;
}

/** Whether a template can be retested, and why not. Sends nothing and never throws. */
export function assessTemplate(source: string): Assessment {
  const parsed = parseTemplate(source);
  if (parsed.problem) return { ...parsed, requestCount: 0 };
  const { id, isIntrusive, requestCount } = parsed.template;
  return { id, isIntrusive, requestCount };
}
