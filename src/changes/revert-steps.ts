import { sameJson } from '../catalog/json.ts';
import type { Operation } from '../system/edit.ts';
import type { Draft } from './draft.ts';
import type { Step } from './step.ts';

/** Takes steps back in a file that has changed since. Returns those that somebody has overwritten, which are left. */
export function revertSteps(draft: Draft, steps: readonly Step[]): Step[] {
  const left: Step[] = [];
  for (const step of steps.toReversed()) {
    // Taking our text out of a file that we created would leave only a fragment of what the user made of it.
    const isWholeFile = step.op === 'replace' && step.find === '';
    if (draft.isDone(step) && !isWholeFile) {
      draft.apply(inverseOf(step));
      removeEmptied(draft, step);
    } else if (isWholeFile || !draft.isDone(inverseOf(step))) left.unshift(step);
  }
  return left;
}

function inverseOf(step: Step): Operation {
  if (step.op === 'replace') return { op: 'replace', find: step.text, text: step.find };
  const { path, previous } = step;
  if (step.op === 'add') return { op: 'drop', path, value: step.value };
  if (step.op === 'drop') return { op: 'add', path, value: step.value };
  return previous === undefined ? { op: 'unset', path } : { op: 'set', path, value: previous };
}

/** Removes the lists and objects that the step created, unless they have gained something else. */
function removeEmptied(draft: Draft, step: Step): void {
  if (step.op === 'replace') return;
  for (let depth = step.path.length; depth > (step.existing ?? depth); depth--) {
    const path = step.path.slice(0, depth);
    const value = draft.valueAt(path);
    if (sameJson(value, []) || sameJson(value, {})) draft.apply({ op: 'unset', path });
  }
}
