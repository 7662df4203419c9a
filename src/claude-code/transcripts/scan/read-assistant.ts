import { isJsonObject, objectOf, type JsonObject } from '../../../catalog/json.ts';
import type { Request } from '../rows.ts';
import { mentionKey } from '../tool-names.ts';
import { addServerName, addTrace, timeOf, type Draft } from './draft.ts';
import { countOf, idOf, nameOf, textOf } from './fields.ts';
import { targetIn, targetsInScript } from './gateway-targets.ts';
import { programsIn } from './programs.ts';
import { inputKindOf } from './wanted.ts';

/** Adds one line of a response. A response has a line for each block, and each repeats the usage so far. */
export function readAssistant(draft: Draft, turn: JsonObject): void {
  const { message } = turn;
  // Claude Code's own error messages are written as responses, but no request was answered.
  if (!isJsonObject(message) || message.model === '<synthetic>') return;
  const index = requestIndex(draft, turn, message);
  const { usage, content } = message;
  if (isJsonObject(usage)) mergeUsage(draft.requests[index]!, usage);
  if (Array.isArray(content))
    for (const block of content) if (isJsonObject(block) && block.type === 'tool_use') readCall(draft, block, index);
  if (turn.attributionMcpServer) addServerName(draft, turn.attributionMcpServer);
}

function requestIndex(draft: Draft, turn: JsonObject, message: JsonObject): number {
  const { requests, notes } = draft;
  const id = idOf(message.id) || idOf(turn.requestId);
  // A repeat from further back is found later, with those in other files.
  const oldest = Math.max(0, requests.length - 4);
  if (id) for (let index = requests.length - 1; index >= oldest; index--) if (requests[index]!.id === id) return index;
  requests.push({
    id,
    time: timeOf(draft, turn.timestamp),
    model: nameOf(message.model) || 'unknown',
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

function mergeUsage(request: Request, usage: JsonObject): void {
  const outputTokens = countOf(usage.output_tokens);
  if (outputTokens < request.outputTokens) return;
  request.outputTokens = outputTokens;
  request.inputTokens = countOf(usage.input_tokens);
  request.cacheReadTokens = countOf(usage.cache_read_input_tokens);
  request.cacheWriteTokens = countOf(usage.cache_creation_input_tokens);
  const hourly = countOf(objectOf(usage.cache_creation).ephemeral_1h_input_tokens);
  request.cacheWrite1hTokens = Math.min(hourly, request.cacheWriteTokens);
}

function readCall(draft: Draft, { id, name, input }: JsonObject, request: number): void {
  const tool = nameOf(name);
  if (!tool) return;
  const { calls, requests } = draft;
  // Some proxies number calls afresh in each response, so a call's id counts only with its request's.
  const key = idOf(id, requests[request]!.id);
  for (
    let index = calls.length - 1;
    key && index >= Math.max(0, calls.length - 64) && calls[index]!.request === request;
    index--
  )
    if (calls[index]!.id === key) return;
  calls.push({
    id: key,
    request,
    tool,
    targets: isJsonObject(input) ? readInput(draft, tool, input, request) : '',
    resultBytes: -1,
    resultImages: 0,
    resultTokens: 0,
    failed: false,
    estimated: false,
  });
}

/** Notes the servers that an input names, and returns the call's targets. */
function readInput(draft: Draft, tool: string, input: JsonObject, request: number): string {
  const kind = inputKindOf(tool);
  if (kind === 'command') return programsIn(textOf(input.command));
  if (kind === 'target') return targetIn(nameOf(input.name));
  const { time } = draft.requests[request]!;
  if (kind === 'resource') addTrace(draft, 'resource', input.server, time);
  if (kind !== 'script') return '';
  const { targets, mentioned } = targetsInScript(textOf(input.code));
  for (const server of mentioned) addTrace(draft, 'mention', mentionKey(server), time);
  return targets;
}
