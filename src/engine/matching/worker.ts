// All that takes time in proportion to a template or a response runs here, off the thread that serves requests.
import type { Bytes } from '../bytes.js';
import { render, type Rendered } from '../dsl/evaluate.js';
import { Doubt } from '../problems.js';
import { parseTemplate } from '../template/parse-template.js';
import { applyOperators } from './apply-operators.js';
import { type Bindings, environmentOf } from './bindings.js';
import { decodeBody } from './decode-body.js';

function renderTexts({ texts, bindings }: { texts: Bytes[]; bindings: Bindings }): Rendered[] {
  const environment = environmentOf(bindings);
  return texts.map((text) => render(text, environment));
}

const TASKS = { parseTemplate, renderTexts, applyOperators, decodeBody };

export type Tasks = typeof TASKS;
/** An error loses its class between threads, so a doubt travels as a value. */
export type TaskReply = { result: unknown } | { doubt: string };

export default async function runTask({
  name,
  input,
}: {
  name: keyof Tasks;
  input: never;
}): Promise<TaskReply> {
  try {
    return { result: await TASKS[name](input) };
  } catch (error) {
    if (error instanceof Doubt) return { doubt: error.message };
    throw error;
  }
}
