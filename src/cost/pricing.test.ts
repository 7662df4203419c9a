import { expect, it } from 'vitest';
import { formatMoney } from './format-money.ts';
import { createPricing, price } from './pricing.ts';

const none = { inputTokens: 0, outputTokens: 0, cacheWriteTokens: 0, cacheReadTokens: 0 };

it('prices each kind of token', () => {
  const usage = {
    inputTokens: 1e6,
    outputTokens: 2e6,
    cacheWriteTokens: 3e6,
    cacheWrite1hTokens: 1e6,
    cacheReadTokens: 5e6,
  };
  expect(price(usage, 'claude-opus-5-6[1m]', createPricing())).toBeCloseTo(4 + 40 + 10 + 8 + 1);
  expect(price(usage, 'glm-4.6', createPricing())).toBeUndefined();
});

it('charges a long prompt more, cached parts included', () => {
  const haiku = (cacheReadTokens) =>
    price({ ...none, inputTokens: 1e4, cacheReadTokens }, 'claude-haiku-5-5', createPricing());
  expect(haiku(90_000)).toBeCloseTo(0.0019, 6);
  expect(haiku(100_000)).toBeCloseTo(0.01, 6);
});

it("lets a user's price replace ours, keeping the model's cache discount", () => {
  const pricing = createPricing({ currency: 'eur', rate: 0.5, prices: { 'claude-opus-5-6': { input: 2, output: 1 } } });
  expect(price({ ...none, cacheReadTokens: 1e6 }, 'claude-opus-5-6-20270101', pricing)).toBeCloseTo(0.05);
});

it('formats money of any size', () => {
  const amounts = [0, 0.00001, 0.00371, 0.0731, 12.4, -3, 1204.2, undefined];
  expect(amounts.map((amount) => formatMoney(amount, { currency: 'USD' })).join(' ')).toBe(
    '$0.00 <$0.0001 $0.0037 $0.073 $12.40 -$3.00 $1,204 -',
  );
});
