import { createCounter, type Counter } from '../cost/counter.ts';
import { estimatingCounter } from '../cost/estimator.ts';
import type { Model } from '../cost/model.ts';
import { createTokenizer } from '../cost/tokenizer/tokenizer.ts';
import { compileVocabulary, type VocabularyFile } from '../cost/tokenizer/vocabulary.ts';
import type { Host } from '../system/host.ts';
import { findVocabulary } from './find-vocabulary.ts';

/** The exact counter for a model, or the estimator when the vocabulary cannot be had. It never fails. */
export async function loadCounter(host: Host, model: Model): Promise<Counter> {
  const found = await findVocabulary(host, model.family);
  if ('reason' in found) return { ...estimatingCounter(model), whyEstimated: found.reason };
  let tokenize: Counter['text'] | undefined;
  return createCounter(model, 'counted', (text) => {
    tokenize ??= createTokenizer(compileVocabulary(JSON.parse(found.bytes.toString()) as VocabularyFile), model.family);
    return tokenize(text);
  });
}
