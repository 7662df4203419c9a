import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { bin, peer, shared } from '../test/support/paths.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { source } from '../test/support/source.mjs';
import { bundled, median, row, timeCommands } from './harness.mjs';

const rivalFile = pathToFileURL(peer('gpt-tokenizer/esm/encoding/o200k_base.js')).href;
const catalog = (file) => JSON.parse(readFileSync(shared('data/catalogs', file), 'utf8')).tools;
const beside = (value) => ({ name: 'gpt-tokenizer', value });

export async function measure() {
  const { toolText } = await source('cost/tool-text.ts');
  const textsOf = (tools) => tools.map((tool) => toolText({ ...tool, input_schema: tool.inputSchema }, {}));
  const all = readdirSync(shared('data/catalogs')).flatMap(catalog);
  const scratch = createScratch();
  try {
    const rows = [await inProcess(scratch, textsOf(all))];
    for (const tools of [catalog('memory.json'), all, Array(10).fill(all).flat()]) {
      rows.push(await asProcess(scratch, tools, textsOf(tools), tools === all));
    }
    return rows;
  } finally {
    scratch.remove();
  }
}

/** The counting alone: both are loaded and compiled, and both start each round remembering nothing. */
async function inProcess(scratch, texts) {
  const { loadCounter } = await bundled(scratch, 'counting/load-counter.ts');
  const { findModel } = await source('cost/model.ts');
  const rival = await import(rivalFile);
  const time = (count) => {
    count('');
    const started = performance.now();
    for (const text of texts) count(text);
    return performance.now() - started;
  };
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 7; round++) {
    ours.push(time((await loadCounter(scratch.host, findModel('claude-opus-5-6'))).text));
    rival.clearMergeCache();
    theirs.push(time(rival.countTokens));
  }
  const target = { ofPeer: 0.5 };
  return row(`Count the text of ${texts.length} tools`, median(ours), 'ms', { peer: beside(median(theirs)), target });
}

/** The whole command. The rival is handed the finished text, so it is spared the layout. */
async function asProcess(scratch, tools, texts, hasTarget) {
  const script = `import { readFileSync } from 'node:fs'; import { countTokens } from '${rivalFile}';
    console.log(JSON.parse(readFileSync('texts.json', 'utf8')).reduce((sum, text) => sum + countTokens(text), 0));`;
  scratch.write('texts.json', JSON.stringify(texts));
  const { ours, theirs } = await timeCommands(scratch, {
    ours: ['node', bin, 'count', scratch.write('tools.json', JSON.stringify(tools)), '--json'],
    theirs: ['node', scratch.write('rival.mjs', script)],
  });
  return row(`\`count\`, ${tools.length} tools`, ours.wall, 'ms', {
    peer: beside(theirs.wall),
    target: hasTarget ? { ofPeer: 0.5 } : undefined,
    mb: ours.mb,
  });
}
