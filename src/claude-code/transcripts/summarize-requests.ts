import type { Tier, TierFinder } from '../../cost/price-tiers.ts';
import { price, promptTokensOf, type Pricing } from '../../cost/pricing.ts';
import { datesOf } from './days.ts';
import type { Conversation, History } from './history.ts';
import { dayAt, requestAt } from './rows.ts';
import { isWithin } from './select-history.ts';
import type { Totals, Use } from './use.ts';

type RequestSummary = Pick<Use, 'totals' | 'cost' | 'unpricedModels' | 'days' | 'firstRequestAt' | 'lastRequestAt'>;

const noTotals = (): Totals => ({
  requests: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheWriteTokens: 0,
  cacheReadTokens: 0,
});

export function summarizeRequests(
  { conversations, period }: History,
  pricing: Pricing,
  tierOf: TierFinder,
): RequestSummary {
  const sums = new Map<Tier, Totals & { cacheWrite1hTokens: number }>();
  const days = new Set<number>();
  const span = { first: Infinity, last: 0 };

  function add({ thread: { rows }, copiedRequests }: Conversation): void {
    for (let row = 0; row < copiedRequests.length; row++) {
      const request = requestAt(rows, row);
      if (copiedRequests[row] || !isWithin(period, request.time)) continue;
      const tier = tierOf(request.model, promptTokensOf(request));
      let sum = sums.get(tier);
      if (!sum) sums.set(tier, (sum = { ...noTotals(), cacheWrite1hTokens: 0 }));
      sum.requests++;
      sum.inputTokens += request.inputTokens;
      sum.outputTokens += request.outputTokens;
      sum.cacheWriteTokens += request.cacheWriteTokens;
      sum.cacheWrite1hTokens += request.cacheWrite1hTokens;
      sum.cacheReadTokens += request.cacheReadTokens;
      days.add(dayAt(rows, row));
      if (request.time < span.first) span.first = request.time;
      if (request.time > span.last) span.last = request.time;
    }
  }

  conversations.forEach(add);
  const totals = noTotals();
  let cost = 0;
  for (const [{ model, promptTokens }, sum] of sums) {
    for (const key of Object.keys(totals) as (keyof Totals)[]) totals[key] += sum[key];
    cost += price(sum, model, pricing, promptTokens) ?? 0;
  }
  return {
    totals,
    cost,
    unpricedModels: [...sums.keys()].flatMap(({ model, rates }) => (rates ? [] : [model])).sort(),
    days: datesOf(days),
    firstRequestAt: span.last ? span.first : null,
    lastRequestAt: span.last || null,
  };
}
