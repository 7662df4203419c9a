import { modelName } from './model-name.ts';
import type { Rates } from './price-table.ts';
import { ratesFor, type Pricing } from './pricing.ts';

/** Requests that are priced alike. `promptTokens` is the size of one of them; an unknown model has no rates. */
export type Tier = { model: string; promptTokens: number; rates: Rates | undefined };

export type TierFinder = (model: string, promptTokens: number) => Tier;

/** Finds a request's tier, and gives the same object for the same tier. It is quick enough for every request of a history. */
export function createTierFinder(pricing: Pricing): TierFinder {
  const known = new Map<string, { short: Tier; long: Tier }>();
  const tier = (model: string, promptTokens: number): Tier => ({
    model,
    promptTokens,
    rates: ratesFor(model, pricing, promptTokens),
  });
  return (model, promptTokens) => {
    let tiers = known.get(model);
    if (!tiers) {
      const over = pricing.models.get(modelName(model))?.long?.over ?? Infinity;
      known.set(model, (tiers = { short: tier(model, 0), long: tier(model, over + 1) }));
    }
    return promptTokens < tiers.long.promptTokens ? tiers.short : tiers.long;
  };
}
