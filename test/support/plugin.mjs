import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startCaptureApi } from './capture-api.mjs';
import { bin, claude, root } from './paths.mjs';

/** Runs `claude plugin ...`. The API on loopback is its proxy too, so that any other request fails there at once. */
export async function claudePlugin(scratch, ...args) {
  const api = await startCaptureApi();
  const env = { ...api.env, HTTPS_PROXY: api.url, HTTP_PROXY: api.url };
  const { code, stdout, stderr } = await scratch.exec(claude, ['plugin', ...args], { env }).finally(api.close);
  if (code !== 0) throw new Error(stdout + stderr);
  return stdout;
}

/** Puts mcptare on the scratch PATH, and installs its plugin as a user does, from a copy of the marketplace. */
export async function installPlugin(scratch) {
  symlinkSync(bin, join(scratch.root, 'bin/mcptare'));
  const market = join(scratch.root, 'market');
  for (const folder of ['.claude-plugin', 'plugin'])
    cpSync(join(root, folder), join(market, folder), { recursive: true });
  await claudePlugin(scratch, 'marketplace', 'add', market);
  await claudePlugin(scratch, 'install', 'mcptare@mcptare');
}
