/**
 * Requests and calls are kept as rows of numbers, which load from the index and cross between threads without being
 * parsed. Text is an index into `names`.
 */
export type Rows = { names: string[]; requests: Float64Array; calls: Float64Array };

export type Request = {
  /** A hash of the message's id, or 0. */
  id: number;
  time: number;
  model: string;
  inputTokens: number;
  outputTokens: number;
  cacheWriteTokens: number;
  cacheWrite1hTokens: number;
  cacheReadTokens: number;
  /** Earlier messages were replaced by a summary before this request. */
  compacted: boolean;
};

export type Call = {
  /** A hash of the call's id, or 0. */
  id: number;
  /** An index into the requests. */
  request: number;
  /** The tool's wire name. */
  tool: string;
  /** What it reached, between spaces: the programs that Bash ran, the tools that a search loaded, or a gateway's tool. */
  targets: string;
  failed: boolean;
  /** The length of the result's text, or -1 when it was not read. Only results beside an MCP call or a search are. */
  resultBytes: number;
  resultImages: number;
};

const requestWidth = 9;
const callWidth = 7;

export const requestCount = (rows: Rows): number => rows.requests.length / requestWidth;
export const callCount = (rows: Rows): number => rows.calls.length / callWidth;

export function requestAt({ names, requests }: Rows, index: number): Request {
  const at = index * requestWidth;
  return {
    id: requests[at]!,
    time: requests[at + 1]!,
    model: names[requests[at + 2]!]!,
    inputTokens: requests[at + 3]!,
    outputTokens: requests[at + 4]!,
    cacheWriteTokens: requests[at + 5]!,
    cacheWrite1hTokens: requests[at + 6]!,
    cacheReadTokens: requests[at + 7]!,
    compacted: requests[at + 8] === 1,
  };
}

export function callAt({ names, calls }: Rows, index: number): Call {
  const at = index * callWidth;
  return {
    id: calls[at]!,
    request: calls[at + 1]! | 0,
    tool: names[calls[at + 2]!]!,
    targets: names[calls[at + 3]!]!,
    failed: calls[at + 4] === 1,
    resultBytes: calls[at + 5]!,
    resultImages: calls[at + 6]!,
  };
}

// Single columns, for passes over all of history that need nothing else.
export const requestIdAt = (rows: Rows, index: number): number => rows.requests[index * requestWidth]!;
export const timeAt = (rows: Rows, index: number): number => rows.requests[index * requestWidth + 1]!;
export const outputAt = (rows: Rows, index: number): number => rows.requests[index * requestWidth + 4]!;
export const callIdAt = (rows: Rows, index: number): number => rows.calls[index * callWidth]!;

export const requestsOf = (rows: Rows): Request[] =>
  Array.from({ length: requestCount(rows) }, (_, index) => requestAt(rows, index));
export const callsOf = (rows: Rows): Call[] =>
  Array.from({ length: callCount(rows) }, (_, index) => callAt(rows, index));

export function packRows(requests: Request[], calls: Call[]): Rows {
  const indexes = new Map<string, number>();
  const indexOf = (name: string): number => indexes.get(name) ?? indexes.set(name, indexes.size).size - 1;
  const requestRows = new Float64Array(requests.length * requestWidth);
  const callRows = new Float64Array(calls.length * callWidth);
  let at = 0;
  for (const request of requests) {
    requestRows[at++] = request.id;
    requestRows[at++] = request.time;
    requestRows[at++] = indexOf(request.model);
    requestRows[at++] = request.inputTokens;
    requestRows[at++] = request.outputTokens;
    requestRows[at++] = request.cacheWriteTokens;
    requestRows[at++] = request.cacheWrite1hTokens;
    requestRows[at++] = request.cacheReadTokens;
    requestRows[at++] = Number(request.compacted);
  }
  at = 0;
  for (const call of calls) {
    callRows[at++] = call.id;
    callRows[at++] = call.request;
    callRows[at++] = indexOf(call.tool);
    callRows[at++] = indexOf(call.targets);
    callRows[at++] = Number(call.failed);
    callRows[at++] = call.resultBytes;
    callRows[at++] = call.resultImages;
  }
  return { names: [...indexes.keys()], requests: requestRows, calls: callRows };
}
