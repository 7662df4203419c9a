import { readdirSync, readFileSync, statSync } from 'node:fs';
import { launchBrowser, openPage } from '../test/support/browser.mjs';
import { captureClaude, textsOf } from '../test/support/capture-api.mjs';
import { bin, shared } from '../test/support/paths.mjs';
import { installPlugin } from '../test/support/plugin.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { referenceServers, stubServer } from '../test/support/servers.mjs';
import { source } from '../test/support/source.mjs';
import { row, timeCommands } from './harness.mjs';

export async function measure() {
  const rows = [];
  for (const measured of [(scratch) => page(scratch, 1), (scratch) => page(scratch, 10), plugin]) {
    const scratch = createScratch();
    rows.push(...(await measured(scratch).finally(scratch.remove)));
  }
  return rows;
}

/** Servers that each offer all the real catalogs' tools. */
async function page(scratch, servers) {
  const tools = readdirSync(shared('data/catalogs'))
    .flatMap((file) => JSON.parse(readFileSync(shared('data/catalogs', file), 'utf8')).tools)
    .map((tool, index) => ({ ...tool, name: `${tool.name}_${index}` }));
  const file = scratch.write('tools.json', JSON.stringify({ tools }));
  const entries = Array.from({ length: servers }, (_, index) => [
    `s${index}`,
    stubServer(`s${index}`, '--catalog', file),
  ]);
  scratch.write('~/.claude.json', { mcpServers: Object.fromEntries(entries) });
  const count = (await scratch.json(['audit'])).servers.flatMap((server) => server.tools).length;
  const commands = { plain: ['node', bin], paged: ['node', bin, '--html', 'page.html'] };
  const { plain, paged } = await timeCommands(scratch, commands, { runs: 3 });
  const browser = await launchBrowser(scratch);
  try {
    const opened = (await openPage(browser, scratch.path('page.html'))).page;
    const drawnAt = await opened.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    );
    const peer = { name: 'without `--html`', value: plain.wall };
    return [
      row(`\`audit --html\`, ${count} tools`, paged.wall, 'ms', { peer, mb: paged.mb }),
      row('That page: size', statSync(scratch.path('page.html')).size / 1e6, 'MB'),
      row('That page: drawn in Chromium', drawnAt, 'ms'),
    ];
  } finally {
    await browser.close();
  }
}

/** From the real Claude Code's requests, with the four reference servers. */
async function plugin(scratch) {
  const { loadCounter } = await source('counting/load-counter.ts');
  const { findModel } = await source('cost/model.ts');
  scratch.write('~/.claude.json', { mcpServers: referenceServers(scratch.project) });
  const tokensSent = async (prompt) => {
    const { request } = await captureClaude(scratch, { prompt });
    const counter = await loadCounter(scratch.host, findModel(request.model));
    const sizes = [...textsOf(request).map(counter.text), ...request.tools.map(counter.tool)];
    return sizes.reduce((a, b) => a + b);
  };
  const without = await tokensSent('hi');
  await installPlugin(scratch);
  return [
    row('The plugin, in every request', (await tokensSent('hi')) - without, 'tokens'),
    row('`/mcptare:audit` of four servers', (await tokensSent('/mcptare:audit')) - without, 'tokens'),
  ];
}
