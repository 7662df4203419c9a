/** What a script asks of the outside: `path` is `['tools', server, tool]` or the name of a helper. */
export type ScriptRequest = { id: number; path: string[]; json: string };

export type ScriptFault = {
  message: string;
  line?: number;
  /** The request whose failure the script did not catch. */
  requestId?: number;
};

/** A returned string is kept as it is; any other value is JSON. */
export type ScriptEnd = { value?: { text: string; isJson: boolean }; fault?: ScriptFault };

export type ToWorker = { type: 'run'; source: string } | { type: 'answer'; id: number; ok: boolean; text: string };

export type FromWorker =
  | { type: 'request'; request: ScriptRequest }
  | { type: 'started' }
  | { type: 'log'; text: string }
  | { type: 'end'; end: ScriptEnd; reusable: boolean };
