import type { ApiTool } from '../catalog/tool.ts';

/** How a figure was made: guessed from characters, counted with the model's vocabulary, or reported by a real request. */
export type Basis = 'estimated' | 'counted' | 'observed';

export type Count = { tokens: number; basis: Basis };

export type TokenizerFamily = 'old' | 'new';

/** Counts tokens for one model. */
export type Counter = {
  basis: 'estimated' | 'counted';
  family: TokenizerFamily;
  text(text: string): number;
  /** One definition in the API's layout, without the request's frame or preamble. Counts of tools add up. */
  tool(tool: ApiTool): number;
};
