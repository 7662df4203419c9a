import { expect, test } from 'vitest';
import { experimentSchema } from '../../src/config/experiment-schema.ts';

const named = (length, rest = {}) => Array.from({ length }, (_, index) => ({ name: `n${index}`, ...rest }));

test.each([
  [50, 'arms', (count) => named(count)],
  [50, 'tasks', (count) => named(count, { prompt: 'Go.' })],
  [100, 'repetitions', (count) => count],
  [3600, 'timeoutSeconds', (count) => count],
])('an experiment has at most %i %s', (most, key, valueOf) => {
  const isTaken = (count) => experimentSchema.safeParse({ arms: named(1), [key]: valueOf(count) }).success;
  expect([most, most + 1].map(isTaken)).toEqual([true, false]);
});

test('a task has at most 100 steps', () => {
  const tasks = (count) => named(1, { prompt: 'Go.', steps: Array.from({ length: count }, () => ({ tool: 'a__b' })) });
  const isTaken = (count) => experimentSchema.safeParse({ arms: named(1), tasks: tasks(count) }).success;
  expect([100, 101].map(isTaken)).toEqual([true, false]);
});
