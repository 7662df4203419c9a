import { dayMs } from './rows.ts';

/** The number of a time's UTC day. */
export const dayOf = (time: number): number => Math.floor(time / dayMs);

/** Day numbers as dates such as `2026-12-01`, in order. */
export function datesOf(days: Set<number>): string[] {
  return [...days].sort((a, b) => a - b).map((day) => new Date(day * dayMs).toISOString().slice(0, 10));
}
