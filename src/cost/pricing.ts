import { McptareError } from '../error.ts';
import { modelName } from './model-name.ts';
import { pricesAsOf, priceTable, rates, type ModelPrice, type Rates } from './price-table.ts';

export type Pricing = {
  /** An ISO 4217 code. Every amount that `price` and `ratesFor` give is in this currency. */
  currency: string;
  /** Units of the currency to one US dollar. */
  rate: number;
  /** The month of the built-in table. */
  asOf: string;
  /** In US dollars, by `modelName`. */
  models: ReadonlyMap<string, ModelPrice>;
};

export type MoneySettings = {
  currency?: string;
  rate?: number;
  /** US dollars by model id. Cache rates that are left out follow the input rate. */
  prices?: Record<string, Pick<Rates, 'input' | 'output'> & Partial<Rates>>;
};

/** `cacheWrite1hTokens` is the part of `cacheWriteTokens` that was kept for an hour. */
export type TokenUsage = {
  inputTokens: number;
  outputTokens: number;
  cacheWriteTokens: number;
  cacheReadTokens: number;
  cacheWrite1hTokens?: number;
};

/** The built-in table with the user's own prices and currency. */
export function createPricing({ currency = 'USD', rate, prices = {} }: MoneySettings = {}): Pricing {
  const code = currency.trim().toUpperCase();
  if (code !== 'USD' && rate === undefined) {
    throw new McptareError('no-rate', `Prices are in US dollars, and there is no rate for ${code}`, {
      hint: `Add --rate with the ${code} that one dollar buys, or set "rate" in the config.`,
    });
  }
  if (code === 'USD' && rate !== undefined && rate !== 1) {
    throw new McptareError('no-currency', 'A rate needs a currency', { hint: 'Add --currency, such as EUR.' });
  }
  const models = new Map(priceTable);
  for (const [id, own] of Object.entries(prices)) {
    const listed = priceTable.get(modelName(id));
    const readShare = listed ? listed.cacheRead / listed.input : 0.1;
    models.set(modelName(id), { ...rates(own.input, own.input * readShare, own.output), ...own });
  }
  return { currency: code, rate: rate ?? 1, asOf: pricesAsOf, models };
}

/** The price of one token of each kind, in a request with a prompt of that size. Undefined for an unknown model. */
export function ratesFor(modelId: string, pricing: Pricing, promptTokens = 0): Rates | undefined {
  const listed = pricing.models.get(modelName(modelId));
  if (!listed) return undefined;
  const tier = listed.long && promptTokens > listed.long.over ? listed.long : listed;
  const perToken = pricing.rate / 1e6;
  return {
    input: tier.input * perToken,
    cacheWrite: tier.cacheWrite * perToken,
    cacheWrite1h: tier.cacheWrite1h * perToken,
    cacheRead: tier.cacheRead * perToken,
    output: tier.output * perToken,
  };
}

/** All that a request read: fresh, written to the cache, or read from it. */
export function promptTokensOf(usage: TokenUsage): number {
  return usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
}

/**
 * What one request costs; undefined for an unknown model. To price a sum of requests, or a part of one, give the
 * prompt size of a single request, because a long prompt can cost more per token.
 */
export function price(
  usage: TokenUsage,
  modelId: string,
  pricing: Pricing,
  promptTokens = promptTokensOf(usage),
): number | undefined {
  const each = ratesFor(modelId, pricing, promptTokens);
  if (!each) return undefined;
  const hourly = usage.cacheWrite1hTokens ?? 0;
  return (
    usage.inputTokens * each.input +
    (usage.cacheWriteTokens - hourly) * each.cacheWrite +
    hourly * each.cacheWrite1h +
    usage.cacheReadTokens * each.cacheRead +
    usage.outputTokens * each.output
  );
}
