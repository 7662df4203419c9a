/**
 * A scan is over in a second, and V8 would spend a seventh of that on inlining the same small functions. The switch is
 * the whole process's, so the library never touches it.
 */
export function stopInlining(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');
}
