import { existsSync } from 'node:fs';
import { shared } from './paths.mjs';

/** For `describe.skipIf`: whether something is missing, saying so. In CI nothing may be. */
export function lacks(what, present) {
  if (present) return false;
  if (process.env.CI) throw new Error(`${what} is missing`);
  console.warn(`Skipping the tests that need ${what}`);
  return true;
}

export const lacksShared = () => lacks('../shared', existsSync(shared('data')));
