import { distance } from 'fastest-levenshtein';
import type { NamedTool } from '../named-tool.ts';
import { termsOf, wordsOf } from './terms.ts';

const maxNameLength = 200;
const leastLikeness = 0.5;

/** The tools that an unknown name may have meant: misspelt, without its server, or with its words in another order. */
export function nearNames<Entry extends NamedTool>(unknown: string, entries: readonly Entry[], limit = 3): Entry[] {
  const typed = unknown.slice(0, maxNameLength);
  const [typedLetters, typedTerms] = [letters(typed), terms(typed)];
  const likeness = (name: string): number =>
    Math.max(spellingLikeness(typedLetters, letters(name)), wordLikeness(typedTerms, terms(name)));
  return entries
    .map((entry) => ({ entry, score: Math.max(likeness(entry.name), likeness(entry.tool.name)) }))
    .filter(({ score }) => score >= leastLikeness)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ entry }) => entry);
}

function letters(name: string): string {
  return wordsOf(name).join('').toLowerCase();
}

function terms(name: string): Set<string> {
  return new Set(wordsOf(name).flatMap(termsOf));
}

function spellingLikeness(a: string, b: string): number {
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1);
}

function wordLikeness(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((term) => b.has(term)).length;
  return shared / Math.max(a.size, b.size, 1);
}
