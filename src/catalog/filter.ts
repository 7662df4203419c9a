import { matchesAny } from './pattern.ts';

/** One level of narrowing, such as a profile or a key. An absent list narrows nothing; an empty one lets nothing by. */
export type Filter = { servers?: readonly string[]; allow?: readonly string[]; deny?: readonly string[] };

/** Whether every level lets something by. A pattern may use any of its `spellings`. */
export function passes(filters: readonly Filter[], server: string, spellings: readonly string[]): boolean {
  return filters.every(
    ({ servers, allow, deny }) =>
      (!servers || servers.includes(server)) &&
      (!allow || matchesSpelling(allow, spellings)) &&
      !matchesSpelling(deny, spellings),
  );
}

export function matchesSpelling(patterns: readonly string[] | undefined, spellings: readonly string[]): boolean {
  return patterns !== undefined && spellings.some((spelling) => matchesAny(patterns, spelling));
}
