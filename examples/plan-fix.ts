// node plan-fix.ts: what the safe fixes would change and save. It changes nothing: `await plan.apply()` would.
import { planFix } from 'mcptare';

const plan = await planFix();

console.log(plan.saving ? `These changes save ${plan.saving.tokens} tokens a request:` : 'There is nothing to fix.');
for (const { file, hunks } of plan.diff) {
  for (const { place, added } of hunks) console.log(`${file}: ${place} = ${added.join(', ')}`);
}
