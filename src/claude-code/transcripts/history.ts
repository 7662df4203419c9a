/** What Claude Code's transcripts hold, as names and numbers. Times are epoch milliseconds. */
export type History = { conversations: Conversation[]; coverage: Coverage };

/** How much of the history could be read. What could not is unknown, never unused. */
export type Coverage = {
  /** Where transcripts were looked for. */
  folder: string;
  files: number;
  bytes: number;
  /** Lines that were cut or damaged. MCP names on them still count as traces of use. */
  skippedLines: number;
  /** Files and folders that could not be opened, or that hold nothing in a known format. */
  unreadable: { path: string; reason: string }[];
};

/** One transcript: a main conversation or one run of a subagent. */
export type Conversation = {
  file: string;
  /** The folder that Claude Code was started in. */
  project: string;
  /** The type of subagent, such as `Explore`. A main conversation has none. */
  agent?: string;
  requests: Request[];
  traces: Trace[];
  offers: Offer[];
  /** Server names as the transcript spells them, before they are mangled into tool names. */
  serverNames: string[];
  /** Where the records that describe the tools sent lie in the file, as start and end offsets. */
  setupLines: [number, number][];
};

export type Request = {
  time: number;
  model: string;
  inputTokens: number;
  outputTokens: number;
  cacheWrite5mTokens: number;
  cacheWrite1hTokens: number;
  cacheReadTokens: number;
  /** Earlier messages were replaced by a summary before this request. */
  compacted: boolean;
  /** False for a copy of a request that another transcript holds, and outside the chosen period. */
  counted: boolean;
  calls: Call[];
};

export type Call = {
  /** The tool's wire name. */
  tool: string;
  /** What it reached: the programs that Bash ran, the tools that a search loaded, or a gateway's `server__tool`. */
  targets: string[];
  failed: boolean;
  /** Measured for MCP tools and searches only. */
  resultTokens: number;
  /** The size comes from the result's length, because no later request showed it. */
  estimated: boolean;
};

/** A use of a server that is not a plain tool call. */
export type Trace = {
  time: number;
  /** `script`: named in code that a gateway ran. `unclear`: named on a damaged line, or by a call counted elsewhere. */
  kind: 'resource' | 'prompt' | 'script' | 'unclear';
  /** A server's name for a resource, `server__tool` for a script, and otherwise a wire name. */
  name: string;
};

/** Which servers the model was offered, from one request on. */
export type Offer = {
  /** An index into the conversation's requests. */
  from: number;
  /** The part of each offered tool's wire name between `mcp__` and its last `__`. */
  servers: string[];
  /** Servers that had failed or needed sign-in. */
  failed: string[];
  /** The request itself was recorded, so a server that is not listed was not offered. */
  complete: boolean;
};
