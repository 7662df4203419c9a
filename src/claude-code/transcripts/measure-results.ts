import { promptTokensOf } from '../../cost/pricing.ts';
import { callAt, callCount, requestAt, requestCount, type Call, type Rows } from './rows.ts';
import { isMcpTool } from './tool-names.ts';

export type ResultSize = { row: number; call: Call; tokens: number; estimated: boolean };

const bytesPerToken = 3.3;
/** What the API charges for an image of about a megapixel, and for the largest that it takes. */
const [usualImageTokens, mostImageTokens] = [1400, 4800];
/** The tags around a result. */
const frameTokens = 40;

/**
 * The size of each MCP result. A request's prompt grows by the last response and its results, so the results are the
 * difference, shared by length among parallel calls. Where no request follows, or something else came in with the
 * results, they are estimated from their length.
 */
export function measureResults(rows: Rows): ResultSize[] {
  const sizes: ResultSize[] = [];
  if (!rows.names.some(isMcpTool)) return sizes;
  const count = callCount(rows);
  let batch: Call[] = [];
  for (let row = 0; row <= count; row++) {
    const call = row < count ? callAt(rows, row) : undefined;
    if (batch.length > 0 && call?.request !== batch[0]!.request) {
      measureBatch(rows, batch, row - batch.length, sizes);
      batch = [];
    }
    // Results are read only beside an MCP call, so any other call ends here.
    if (call && (call.resultBytes >= 0 || batch.length > 0 || isMcpTool(call.tool))) batch.push(call);
  }
  return sizes;
}

function measureBatch(rows: Rows, calls: Call[], firstRow: number, sizes: ResultSize[]): void {
  const growth = growthAfter(rows, calls[0]!.request);
  let [expected, most] = [0, 0];
  for (const call of calls) {
    expected += estimate(call);
    most += call.resultBytes < 0 ? -Infinity : call.resultBytes + call.resultImages * mostImageTokens + frameTokens;
  }
  const estimated = !(growth > 0 && growth <= most && expected > 0);
  calls.forEach((call, index) => {
    if (!isMcpTool(call.tool)) return;
    const tokens = Math.round(estimated ? estimate(call) : (growth * estimate(call)) / expected);
    sizes.push({ row: firstRow + index, call, tokens, estimated });
  });
}

function estimate({ resultBytes, resultImages }: Call): number {
  return Math.max(0, resultBytes) / bytesPerToken + resultImages * usualImageTokens;
}

function growthAfter(rows: Rows, index: number): number {
  if (index + 1 >= requestCount(rows)) return 0;
  const [request, next] = [requestAt(rows, index), requestAt(rows, index + 1)];
  return next.compacted ? 0 : promptTokensOf(next) - promptTokensOf(request) - request.outputTokens;
}
