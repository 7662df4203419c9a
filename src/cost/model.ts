import { modelName } from './model-name.ts';

export type TokenizerFamily = 'old' | 'new';

export type Model = {
  /** As it was given. */
  id: string;
  /** Without provider, date or `[1m]`, such as `sonnet-4-5`. */
  name: string;
  /** 4.5 for `sonnet-4-5`; undefined when the id names no Claude model. */
  generation: number | undefined;
  family: TokenizerFamily;
  /** Tokens around the text of any request. */
  frame: number;
  /** Tokens that the API adds once to a request that has tools. */
  preamble: number;
  /** The context window that Claude Code uses for this id. */
  window: number;
  /** Whether characters outside ASCII in a tool definition reach the model as `\uXXXX`. */
  escapesUnicode: boolean;
  /** No recording of this model exists, so it is taken to count like its nearest relative. */
  assumed: boolean;
};

export const defaultModelId = 'claude-opus-5-6';

type Row = Pick<Model, 'frame' | 'preamble'> & { recorded: string[]; assumed?: string[] };

const latest: Row = { frame: 8, preamble: 286, recorded: ['opus-5-5', 'sonnet-5-5', 'haiku-5-5'] };
const earliest: Row = { frame: 7, preamble: 313, recorded: ['sonnet-4', 'opus-4-1'] };
const rows: Row[] = [
  earliest,
  { frame: 7, preamble: 496, recorded: ['haiku-4-5', 'sonnet-4-5', 'opus-4-5'] },
  { frame: 7, preamble: 497, recorded: ['sonnet-4-6', 'opus-4-6'] },
  { frame: 11, preamble: 675, recorded: ['opus-4-7'] },
  { frame: 6, preamble: 290, recorded: ['opus-4-8'], assumed: ['fable-5'] },
  { frame: 6, preamble: 354, recorded: ['sonnet-5'] },
  { frame: 6, preamble: 286, recorded: ['opus-5'] },
  latest,
];

/** How a model counts. Every id gets an answer: one that we do not know is `assumed`. */
export function findModel(id: string): Model {
  const name = modelName(id);
  const [, major, minor = '0'] = /^(?:opus|sonnet|haiku|fable|mythos)-(\d)(?:-(\d+))?$/.exec(name) ?? [];
  const generation = major === undefined ? undefined : Number(`${major}.${minor}`);
  const old = generation !== undefined && generation < 4.7;
  const row =
    rows.find(({ recorded, assumed }) => recorded.includes(name) || assumed?.includes(name)) ??
    (old ? earliest : latest);
  const wide = /\[1m\]/i.test(id) || (generation !== undefined && !old);
  return {
    id,
    name,
    generation,
    family: old ? 'old' : 'new',
    frame: row.frame,
    preamble: row.preamble,
    window: wide ? 1_000_000 : 200_000,
    escapesUnicode: old,
    assumed: !row.recorded.includes(name),
  };
}
