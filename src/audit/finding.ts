import type { Edit } from '../system/edit.ts';
import type { Snapshot } from './snapshot.ts';

/** The difference that a change makes to what the user pays today. Negative figures are costs. */
export type Saving = {
  /** In every request: `mcpTokens + builtinTokens`. */
  tokens: number;
  mcpTokens: number;
  /** Claude Code's own tools. */
  builtinTokens: number;
  /** From replaying the user's history. Null without history, and money also without a price. */
  tokensPerMonth: number | null;
  moneyPerMonth: number | null;
};

export type Evidence = { text: string; file?: string; line?: number };

/** No text in a finding holds a secret. Its edits can, so reports leave them out. */
export type Finding = {
  rule: string;
  /** Stable from run to run: the rule, then `:` and its subject if it can have several. */
  id: string;
  severity: 'error' | 'warning' | 'info';
  message: string;
  server?: string;
  evidence: Evidence[];
  /** What to do, in words; exact instructions where no edit can do it. */
  remedy: string;
  saving?: Saving;
  edits?: Edit[];
  /** The edits take away nothing that history shows in use, so `fix --yes` applies them. */
  safe?: boolean;
};

export type Rule = (snapshot: Snapshot) => Finding[];
