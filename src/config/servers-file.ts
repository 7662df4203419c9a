import { join } from 'node:path';
import { isJsonObject } from '../catalog/json.ts';
import type { ServerConfig } from '../catalog/server-config.ts';
import { parseServerEntry } from '../catalog/server-entry.ts';
import { McptareError } from '../error.ts';
import type { Host } from '../system/host.ts';
import { readTextIfPresent } from '../system/read-text.ts';

/** One entry of the gateway's `mcpServers` file, with its variables expanded. */
export type GatewayServer = {
  name: string;
  config: ServerConfig;
  alwaysLoad?: boolean;
  /** One process or session serves every caller. */
  shared?: boolean;
};

/** The file that `install` writes and `serve` reads by default. */
export const defaultServersFile = (host: Host): string => join(host.dirs.config, 'servers.json');

export const serversFileVersion = 1;

/** A bad entry costs only its own server, and is among the `warnings`. */
export async function readServersFile(
  host: Host,
  file: string,
): Promise<{ servers: GatewayServer[]; warnings: string[] }> {
  const servers: GatewayServer[] = [];
  const warnings: string[] = [];
  for (const [name, entry] of Object.entries(await readEntries(file))) {
    if (isJsonObject(entry) && entry.disabled === true) continue;
    const parsed = parseServerEntry(entry, host.env, { lenient: true });
    if (!parsed.config) {
      warnings.push(`${name} is skipped: ${parsed.fault}`);
      continue;
    }
    const { config, alwaysLoad, unsetVariables } = parsed;
    if (unsetVariables.length > 0) warnings.push(`${name} uses ${unsetVariables.join(', ')}, which is not set`);
    servers.push({ name, config, alwaysLoad, shared: isJsonObject(entry) && entry.shared === true });
  }
  return { servers, warnings };
}

async function readEntries(file: string): Promise<object> {
  const text = readTextIfPresent(file);
  if (text === undefined) {
    throw new McptareError('missing-file', `There is no servers file ${file}`, {
      hint: 'Give --servers a file with "mcpServers", or run mcptare install to write one.',
    });
  }
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch {
    // Loading the lenient parser would slow every start.
    content = (await import('../system/parse-json.ts')).parseJson(text, file, { lenient: true });
  }
  const { version = serversFileVersion, mcpServers, servers = mcpServers } = isJsonObject(content) ? content : {};
  if (version !== serversFileVersion && typeof version === 'number') {
    throw new McptareError('newer-format', `${file} was written by a newer mcptare`, { hint: 'Update mcptare.' });
  }
  const entries = mcpServers ?? servers;
  if (isJsonObject(entries)) return entries;
  throw new McptareError('invalid-file', `${file} has no "mcpServers" object`, {
    hint: 'Write it as {"mcpServers": {"NAME": {"command": "...", "args": []}}}.',
  });
}
