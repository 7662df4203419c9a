import { onTestFinished } from 'vitest';
import { createScratch } from './scratch.mjs';

/** A scratch home that is removed when the running test ends. */
export function scratch(options?) {
  const created = createScratch(options);
  onTestFinished(created.remove);
  return created;
}
