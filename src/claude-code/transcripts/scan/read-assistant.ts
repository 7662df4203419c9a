import type { Request } from '../rows.ts';
import { mentionKey } from '../tool-names.ts';
import { addServerName, addTrace, timeOf, type Draft } from './draft.ts';
import { targetIn, targetsInScript } from './gateway-targets.ts';
import { programsIn } from './programs.ts';
import type { Block, Turn } from './record-shape.ts';
import { countAt, has, idAt, nameAt, textAt } from './span.ts';

const resourceTools = new Set(['ReadMcpResourceTool', 'ReadMcpResourceDirTool', 'ListMcpResourcesTool']);

/** Adds one line of a response. A response has a line for each block, and each repeats the usage so far. */
export function readAssistant(draft: Draft, bytes: Buffer, turn: Turn): void {
  const { whole, model, content } = turn.message;
  // Claude Code's own error messages are written as responses, but no request was answered.
  if (!has(whole) || nameAt(bytes, model) === '<synthetic>') return;
  const index = requestIndex(draft, bytes, turn);
  mergeUsage(draft.requests[index]!, bytes, turn);
  for (let item = 0; item < content.count; item++) {
    const block = content.pool[item]!;
    if (nameAt(bytes, block.type) === 'tool_use') readCall(draft, bytes, block, index);
  }
  addServerName(draft, nameAt(bytes, turn.attributionMcpServer));
}

function requestIndex(draft: Draft, bytes: Buffer, turn: Turn): number {
  const { requests, notes } = draft;
  const id = idAt(bytes, turn.message.id) || idAt(bytes, turn.requestId);
  // A repeat from further back is found later, with those in other files.
  const oldest = Math.max(0, requests.length - 4);
  if (id) for (let index = requests.length - 1; index >= oldest; index--) if (requests[index]!.id === id) return index;
  requests.push({
    id,
    time: timeOf(draft, textAt(bytes, turn.timestamp)),
    model: nameAt(bytes, turn.message.model) ?? 'unknown',
    inputTokens: 0,
    outputTokens: 0,
    cacheWriteTokens: 0,
    cacheWrite1hTokens: 0,
    cacheReadTokens: 0,
    compacted: notes.compacted,
  });
  notes.compacted = false;
  return requests.length - 1;
}

function mergeUsage(request: Request, bytes: Buffer, turn: Turn): void {
  const { usage } = turn.message;
  if (!has(usage.whole)) return;
  const outputTokens = countAt(bytes, usage.output_tokens);
  if (outputTokens < request.outputTokens) return;
  request.outputTokens = outputTokens;
  request.inputTokens = countAt(bytes, usage.input_tokens);
  request.cacheReadTokens = countAt(bytes, usage.cache_read_input_tokens);
  request.cacheWriteTokens = countAt(bytes, usage.cache_creation_input_tokens);
  const hourly = countAt(bytes, usage.cache_creation.ephemeral_1h_input_tokens);
  request.cacheWrite1hTokens = Math.min(hourly, request.cacheWriteTokens);
}

function readCall(draft: Draft, bytes: Buffer, { id, name, input }: Block, request: number): void {
  const tool = nameAt(bytes, name);
  if (!tool) return;
  const { time } = draft.requests[request]!;
  let targets = '';
  if (tool === 'Bash' || tool === 'PowerShell') targets = programsIn(textAt(bytes, input.command) ?? '');
  else if (resourceTools.has(tool)) addTrace(draft, 'resource', nameAt(bytes, input.server), time);
  else if (tool.endsWith('__call_tool') || tool.endsWith('__call_write_tool'))
    targets = targetIn(nameAt(bytes, input.name));
  else if (tool.endsWith('__run_code')) {
    const script = targetsInScript(textAt(bytes, input.code) ?? '');
    targets = script.targets;
    for (const server of script.mentioned) addTrace(draft, 'mention', mentionKey(server), time);
  }
  draft.calls.push({
    id: idAt(bytes, id),
    request,
    tool,
    targets,
    resultBytes: -1,
    resultImages: 0,
    resultTokens: 0,
    failed: false,
    estimated: false,
  });
}
