import type { Filter } from '../catalog/filter.ts';

/** What a caller may do. Work is saved for as long as the same object is passed, so never change one. */
export type Grant = {
  /** Each narrows what the gateway's own filters leave. */
  filters: readonly Filter[];
  /** Writing tools that run without a question, beside those that the gateway's settings approve: patterns, or filters. */
  approve: readonly (string | Filter)[];
  /** The same grant under the config as it is now, for a stream that outlives a reload. */
  renewed?(): Grant;
};

/** Adds a level. It is asked for again when the grant is renewed. */
export function narrowGrant(grant: Grant, level: () => Filter): Grant {
  const renewed = () => narrowGrant(grant.renewed?.() ?? grant, level);
  return { ...grant, filters: [...grant.filters, level()], renewed };
}

/** Callers with different ids share no process, session, approval or history. */
export type Caller = { id: string; grant: Grant };

/** The one user of a gateway on stdio, or of one without credentials. */
export const localCaller: Caller = { id: 'local', grant: { filters: [], approve: [] } };
