import { expect, test } from 'vitest';
import { arrived, connect, httpGateway } from '../support/gateway.ts';
import { peer } from '../support/paths.mjs';
import { remoteServer } from '../support/remote-servers.ts';
import { scratch } from '../support/test-scratch.ts';

const suite = peer('@modelcontextprotocol/conformance/dist/index.js');

test.each([
  ['2025-11-25', 'legacy', 30],
  ['2026-07-28', 'modern', 37],
])('passes every scenario that the official suite requires of %s', async (revision, era, required) => {
  const home = scratch();
  const gateway = await httpGateway(home, { up: (await remoteServer(era)).entry }, ['--mode', 'direct', '--no-prefix']);
  await arrived(await connect(gateway, { era }), ['up']);
  const args = [suite, 'server', '--url', gateway.url, '--requirements', revision];
  const { code, stdout, stderr } = await home.exec(peer('node24/bin/node'), args);
  expect(code, stdout.slice(-6000) + stderr).toBe(0);
  expect(stdout).toMatch(/✓ json-schema-2020-12/);
  expect(stdout.match(/^✓ [\w-]+: [1-9]/gm).length).toBeGreaterThanOrEqual(required);
});
