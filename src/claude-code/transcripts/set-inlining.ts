import { setFlagsFromString } from 'node:v8';

/**
 * A scan is over in a second, and each of its threads would spend a fifth of that on inlining the same small functions.
 * The switch is the whole process's. A thread that starts while it is off compiles Node's own code anew, so the
 * threads turn it off themselves.
 */
export function setInlining(on: boolean): void {
  setFlagsFromString(on ? '--turbo-inlining' : '--no-turbo-inlining');
}
