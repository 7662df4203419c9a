/**
 * Requests and calls are kept as rows of 32-bit integers, which load from the index and cross between threads without
 * being parsed. Text is an index into `names`, and an id or a time takes two columns.
 */
export type Rows = { names: string[]; requests: Int32Array; calls: Int32Array };

export type Request = {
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
  /** Of an MCP call's result. */
  resultTokens: number;
  /** No later request showed `resultTokens`, so they come from the result's length. */
  estimated: boolean;
};

/** With a hash of its id, or 0 when it has none. */
export type Identified<Row> = Row & { id: number };

export const dayMs = 86_400_000;
/** Each row starts with the halves of its id. */
export const requestWidth = 11;
export const callWidth = 9;
const idHalf = 2 ** 27;

export const requestCount = (rows: Rows): number => rows.requests.length / requestWidth;
export const callCount = (rows: Rows): number => rows.calls.length / callWidth;

/** The number of a request's UTC day. */
export const dayAt = (rows: Rows, index: number): number => rows.requests[index * requestWidth + 2]!;
export const timeAt = (rows: Rows, index: number): number =>
  dayAt(rows, index) * dayMs + rows.requests[index * requestWidth + 3]!;

export function requestAt(rows: Rows, index: number): Request {
  const { names, requests } = rows;
  const at = index * requestWidth;
  return {
    time: timeAt(rows, index),
    model: names[requests[at + 4]!]!,
    inputTokens: requests[at + 5]!,
    outputTokens: requests[at + 6]!,
    cacheWriteTokens: requests[at + 7]!,
    cacheWrite1hTokens: requests[at + 8]!,
    cacheReadTokens: requests[at + 9]!,
    compacted: requests[at + 10] === 1,
  };
}

export function callAt({ names, calls }: Rows, index: number): Call {
  const at = index * callWidth;
  return {
    request: calls[at + 2]!,
    tool: names[calls[at + 3]!]!,
    targets: names[calls[at + 4]!]!,
    resultBytes: calls[at + 5]!,
    resultImages: calls[at + 6]!,
    resultTokens: calls[at + 7]!,
    failed: (calls[at + 8]! & 1) !== 0,
    estimated: (calls[at + 8]! & 2) !== 0,
  };
}

/** The rows of the calls to some tools. */
export function rowsCalling({ names, calls }: Rows, wanted: (tool: string) => boolean): number[] {
  const isWanted = names.map(wanted);
  const found: number[] = [];
  if (!isWanted.includes(true)) return found;
  for (let at = 0; at < calls.length; at += callWidth) if (isWanted[calls[at + 3]!]) found.push(at / callWidth);
  return found;
}

export const requestsOf = (rows: Rows): Request[] =>
  Array.from({ length: requestCount(rows) }, (_, index) => requestAt(rows, index));
export const callsOf = (rows: Rows): Call[] =>
  Array.from({ length: callCount(rows) }, (_, index) => callAt(rows, index));

export function unpackRows(rows: Rows): { requests: Identified<Request>[]; calls: Identified<Call>[] } {
  const idAt = (numbers: Int32Array, at: number): number => numbers[at]! + numbers[at + 1]! * idHalf;
  return {
    requests: requestsOf(rows).map((request, index) => ({ id: idAt(rows.requests, index * requestWidth), ...request })),
    calls: callsOf(rows).map((call, index) => ({ id: idAt(rows.calls, index * callWidth), ...call })),
  };
}

export function packRows(requests: Identified<Request>[], calls: Identified<Call>[]): Rows {
  const indexes = new Map<string, number>();
  const packed = { requests: packRequests(requests, indexes), calls: packCalls(calls, indexes) };
  return { names: [...indexes.keys()], ...packed };
}

const indexOf = (indexes: Map<string, number>, name: string): number =>
  indexes.get(name) ?? indexes.set(name, indexes.size).size - 1;

function packRequests(requests: Identified<Request>[], indexes: Map<string, number>): Int32Array {
  const numbers = new Int32Array(requests.length * requestWidth);
  let at = 0;
  for (const request of requests) {
    numbers[at++] = request.id & (idHalf - 1);
    numbers[at++] = request.id / idHalf;
    const day = Math.floor(request.time / dayMs);
    numbers[at++] = day;
    numbers[at++] = request.time - day * dayMs;
    numbers[at++] = indexOf(indexes, request.model);
    numbers[at++] = request.inputTokens;
    numbers[at++] = request.outputTokens;
    numbers[at++] = request.cacheWriteTokens;
    numbers[at++] = request.cacheWrite1hTokens;
    numbers[at++] = request.cacheReadTokens;
    numbers[at++] = request.compacted ? 1 : 0;
  }
  return numbers;
}

function packCalls(calls: Identified<Call>[], indexes: Map<string, number>): Int32Array {
  const numbers = new Int32Array(calls.length * callWidth);
  let at = 0;
  for (const call of calls) {
    numbers[at++] = call.id & (idHalf - 1);
    numbers[at++] = call.id / idHalf;
    numbers[at++] = call.request;
    numbers[at++] = indexOf(indexes, call.tool);
    numbers[at++] = indexOf(indexes, call.targets);
    numbers[at++] = call.resultBytes;
    numbers[at++] = call.resultImages;
    numbers[at++] = call.resultTokens;
    numbers[at++] = (call.failed ? 1 : 0) | (call.estimated ? 2 : 0);
  }
  return numbers;
}
