import { mkdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { withLocks } from '../../src/system/with-locks.ts';
import { fakeTimeouts, until } from '../support/fake-time.ts';
import { scratch } from '../support/test-scratch.ts';

test('a lock is waited for 30 s, and then nothing is done', async () => {
  const file = scratch().write('a.json', {});
  mkdirSync(`${file}.lock`);
  fakeTimeouts();
  // The clock stands still, so the lock does not lapse.
  const stillNow = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  const work = vi.fn();
  let failure;
  withLocks([file], work).catch((error) => (failure = error));
  for (let waited = 0; waited < 30_000; waited += 100) {
    await until(() => failure || vi.getTimerCount() > 0);
    expect(failure).toBeUndefined();
    vi.advanceTimersByTime(100);
  }
  await until(() => failure || vi.getTimerCount() > 0);
  stillNow.mockRestore();
  expect(failure).toMatchObject({ code: 'locked-file' });
  expect(work).not.toHaveBeenCalled();
});
