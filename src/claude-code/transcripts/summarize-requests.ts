import type { Tier, TierFinder } from '../../cost/price-tiers.ts';
import { price, promptTokensOf, type Pricing } from '../../cost/pricing.ts';
import { datesOf, dayOf } from './days.ts';
import type { History } from './history.ts';
import { addAlike, requestAt, type RequestSum } from './rows.ts';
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
  const sums = new Map<Tier, RequestSum>();
  const days = new Set<number>();
  for (const { thread, copiedRequests } of conversations) {
    for (let row = copiedRequests.indexOf(0); row >= 0; row = copiedRequests.indexOf(0, row)) {
      const request = requestAt(thread.rows, row);
      if (!isWithin(period, request.time)) {
        row++;
        continue;
      }
      const tier = tierOf(request.model, promptTokensOf(request));
      let sum = sums.get(tier);
      if (!sum) sums.set(tier, (sum = { ...noTotals(), cacheWrite1hTokens: 0, first: Infinity, last: 0 }));
      days.add(dayOf(request.time));
      row = addAlike(sum, thread.rows, row, copiedRequests, period, tierOf(request.model, Infinity).promptTokens);
    }
  }
  const totals = noTotals();
  let [cost, first, last] = [0, Infinity, 0];
  for (const [{ model, promptTokens }, sum] of sums) {
    for (const key of Object.keys(totals) as (keyof Totals)[]) totals[key] += sum[key];
    cost += price(sum, model, pricing, promptTokens) ?? 0;
    [first, last] = [Math.min(first, sum.first), Math.max(last, sum.last)];
  }
  return {
    totals,
    cost,
    unpricedModels: [...sums.keys()].flatMap(({ model, rates }) => (rates ? [] : [model])).sort(),
    days: datesOf(days),
    firstRequestAt: last ? first : null,
    lastRequestAt: last || null,
  };
}
