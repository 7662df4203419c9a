import type { Basis } from '../cost/counter.ts';

/** The tokens of what Claude Code itself sends, for one version and model. */
export type BuiltinSizes = {
  always: Record<string, number>;
  deferrable: Record<string, number>;
  /** Sent only when a server offers resources. */
  resources: Record<string, number>;
  /** The rest of a first request: frame, preamble, system prompt and reminders. */
  system: number;
  /** The heading above the names of deferred tools. */
  namesHeader: number;
  /** What the API adds once for having any deferred tool. */
  deferral: number;
  instructionsHeader: number;
  basis: Basis;
  /** The version and model that were measured, which may only be the nearest to the user's. */
  version: string;
  model: string;
};
