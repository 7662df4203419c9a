import type { Skimmed } from './skim.ts';

const block = {
  type: true,
  id: true,
  name: true,
  text: true,
  input: { command: true, name: true, server: true, code: true },
  tool_use_id: true,
  is_error: true,
  content: [{ type: true, text: true, tool_name: true }],
} as const;

const turn = {
  type: true,
  timestamp: true,
  requestId: true,
  attributionMcpServer: true,
  message: {
    id: true,
    model: true,
    content: [block],
    usage: {
      input_tokens: true,
      output_tokens: true,
      cache_creation_input_tokens: true,
      cache_read_input_tokens: true,
      cache_creation: { ephemeral_1h_input_tokens: true },
    },
  },
} as const;

/** Every field of a transcript's line that is read. */
export const recordShape = {
  ...turn,
  subtype: true,
  isSidechain: true,
  cwd: true,
  version: true,
  provider: true,
  // Some versions kept a subagent's turns inside `progress` lines.
  data: { agentId: true, message: turn },
  attachment: {
    type: true,
    addedNames: true,
    removedNames: true,
    failedMcpServers: [{ name: true }],
    needsAuthMcpServers: true,
    server: true,
    prompt: true,
  },
  shape: { tools: [{ name: true }] },
} as const;

export type Line = Skimmed<typeof recordShape>;
export type Turn = Skimmed<typeof turn>;
export type Block = Skimmed<typeof block>;
