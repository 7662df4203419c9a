import { createPricing, price } from '../../cost/pricing.ts';
import type { PlannedRun } from '../plan/plan-experiment.ts';

const outputPerRequest = 200;

/** What a live run should cost with a cold cache: one write of the context, and a read for each later request. */
export function expectedDollars({ arm, task }: PlannedRun): number {
  const { predictedTokens, model } = arm.record;
  // A search, a request for each turn, and the answer.
  const later = task.check ? Math.max(1, task.turns.length) + 1 : 0;
  const usage = {
    inputTokens: 0,
    cacheWriteTokens: predictedTokens,
    cacheReadTokens: predictedTokens * later,
    outputTokens: outputPerRequest * (later + 1),
  };
  if (arm.blocked) return 0;
  // A model with no price is taken to be the dearest.
  const pricing = createPricing();
  const dearest = Math.max(...[...pricing.models.keys()].map((id) => price(usage, id, pricing, predictedTokens) ?? 0));
  return price(usage, model, pricing, predictedTokens) ?? dearest;
}
