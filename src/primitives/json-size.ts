import { formatCount, LIMITS } from './limits.js';

export const TOO_MANY_VALUES = `over the limit of ${formatCount(LIMITS.jsonValues)} JSON values`;

/** Asked before parsing, since `{}` takes two bytes as text and hundreds once it is parsed and checked. */
export function hasTooManyValues(json: string): boolean {
  if (json.length <= LIMITS.jsonValues) return false;
  let count = 0;
  let isInString = false;
  for (let index = 0; index < json.length && count <= LIMITS.jsonValues; index++) {
    const character = json[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += Number(character === '\\');
    else if (character === ',' || character === '[' || character === '{') count++;
  }
  return count > LIMITS.jsonValues;
}
