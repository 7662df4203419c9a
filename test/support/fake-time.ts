import { expect, onTestFinished, vi } from 'vitest';

/** Fakes `setTimeout` until the running test ends. */
export function fakeTimeouts() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Waits for real input and output, while fake time stands still. */
export async function until(condition) {
  while (!condition()) await new Promise(setImmediate);
}

/** Fake timers do not reach `AbortSignal.timeout`. This takes it over, and returns what ends the latest, given its length. */
export function heldDeadlines() {
  let latest;
  const spy = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => (latest = new AbortController()).signal);
  onTestFinished(() => spy.mockRestore());
  return (ms) => {
    expect(spy).toHaveBeenLastCalledWith(ms);
    latest.abort(new DOMException('The operation timed out', 'TimeoutError'));
  };
}
