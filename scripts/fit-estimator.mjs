// Fits src/cost/estimator-weights.json to the exact tokenizer, run by run, by least squares.
// The text is the catalogs in ../shared, less the servers that the tests score it on, and place names in other scripts.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, shared } from '../test/support/paths.mjs';
import { source } from '../test/support/source.mjs';

const { weighRun } = await source('cost/estimator.ts');
const { toolText } = await source('cost/tool-text.ts');
const { sumRuns } = await source('cost/tokenizer/runs.ts');
const { countRun } = await source('cost/tokenizer/tokenizer.ts');
const { compileVocabulary } = await source('cost/tokenizer/vocabulary.ts');
const { vocabularyFiles } = await source('counting/vocabulary-files.ts');

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));
const weightsFile = join(root, 'src/cost/estimator-weights.json');
const features = Object.keys(readJson(weightsFile).new);
const readers = features.map((one) => weighRun(Object.fromEntries(features.map((name) => [name, +(name === one)]))));

function trainingText() {
  const scored = /^(brave|circleci|desktop|firecrawl|github|hubspot|kubernetes|mongodb|notion|postgres)/;
  const texts = readdirSync(shared('data/catalogs'))
    .filter((file) => file.endsWith('.json') && !scored.test(file))
    // No one server may outweigh the rest.
    .map((file) =>
      readJson(shared('data/catalogs', file)).tools.map((tool) => ({ ...tool, input_schema: tool.inputSchema })),
    )
    .map((tools) =>
      tools
        .map((tool) => toolText(tool, { escapesUnicode: false }))
        .join('')
        .slice(0, 60_000),
    );
  const regions = 'AR AU BR CA CN DE EG ES FR GB IN IT JP KR MX NG RU SA TR US ZA'.split(' ');
  for (const locale of ['ar', 'de', 'el', 'hi', 'ja', 'ko', 'ru', 'zh']) {
    const names = new Intl.DisplayNames(locale, { type: 'region' });
    texts.push(regions.map((region) => names.of(region)).join(', '));
  }
  return texts.join('\n');
}

/** Solves the normal equations, given as an augmented matrix, by Gauss-Jordan elimination. */
function solve(rows) {
  for (const [pivot, pivotRow] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivotRow)) {
      const factor = row[pivot] / pivotRow[pivot];
      for (const column of row.keys()) row[column] -= factor * pivotRow[column];
    }
  }
  return rows.map((row, index) => row.at(-1) / row[index]);
}

function fit(family, text) {
  const vocabulary = compileVocabulary(readJson(shared('data/tokens/vocabulary', vocabularyFiles[family].name)));
  const exact = countRun(vocabulary, family);
  const equations = features.map(() => new Float64Array(features.length + 1));
  sumRuns(text, family, (...run) => {
    const values = [...readers.map((read) => read(...run)), exact(...run)];
    for (const [index, row] of equations.entries()) {
      for (const column of row.keys()) row[column] += values[index] * values[column];
    }
    return 0;
  });
  return Object.fromEntries(solve(equations).map((weight, index) => [features[index], Number(weight.toFixed(3))]));
}

const text = trainingText();
writeFileSync(weightsFile, `${JSON.stringify({ new: fit('new', text), old: fit('old', text) }, null, 2)}\n`);
