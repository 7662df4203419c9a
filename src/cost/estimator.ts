import { createCounter, type Counter } from './counter.ts';
import weightsByFamily from './estimator-weights.json' with { type: 'json' };
import type { Model } from './model.ts';
import { digits, letters, spaces, sumRuns, unmarked, type Run } from './tokenizer/runs.ts';

/** Tokens for each feature of a run. scripts/fit-estimator.mjs fits them. */
type Weights = typeof weightsByFamily.new;

/** A counter that needs no vocabulary. */
export function estimatingCounter(model: Model): Counter {
  const weigh = weighRun(weightsByFamily[model.family]);
  return createCounter(model, 'estimated', (text) => Math.round(sumRuns(text, model.family, weigh)));
}

/**
 * Linear in the weights, which lets scripts/fit-estimator.mjs read each feature by setting its weight to one.
 *
 * @public
 */
export function weighRun(weights: Weights): Run {
  return ({ string: text }, start, end, kind, marks) => {
    const length = end - start;
    if (kind === digits) return Math.ceil(length / 3) * weights.digitGroup;
    if (kind === spaces) return Math.ceil(length / 16) * weights.spaceGroup;
    if (kind === unmarked) return length * weights.ideograph;
    const first = text.charCodeAt(start);
    if (kind !== letters) {
      const each = first > 0x7f ? weights.foreignSymbol : weights.symbol;
      return weights.symbolRun + length * each + (marks & 1) * weights.opening + (marks >> 1) * weights.closing;
    }
    let tokens = weights.word + Math.max(0, length - 7) * weights.lateLetter + (isCapital(first) ? weights.initial : 0);
    // A word alone in quotes is mostly a keyword of JSON Schema, which is one piece however long.
    if (text[start - 1] === '"' && text[end] === '"') tokens += length * weights.quotedLetter;
    for (let index = start; index < end; index++) {
      const code = text.charCodeAt(index);
      if (code > 0x7f) tokens += weights.foreignLetter;
      else tokens += index > start && isCapital(code) ? weights.innerCapital : weights.letter;
    }
    return tokens;
  };
}

function isCapital(code: number): boolean {
  return code >= 0x41 && code <= 0x5a;
}
