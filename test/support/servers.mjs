import { join } from 'node:path';
import { peer, shared } from './paths.mjs';

/** Entries for an `mcpServers` file. */
export const stubServer = (tag, ...args) => ({
  command: 'node',
  args: [shared('tools/stub-server.mjs'), tag, ...args],
});
export const catalogServer = (name) => stubServer(name, '--catalog', shared(`data/catalogs/${name}.json`));
export const faultyServer = (name, log, mode = 'plain') => ({
  command: 'node',
  args: [shared('tools/faulty-server.mjs'), name, log, mode],
});

const stackOf = (names) => Object.fromEntries(names.split(' ').map((name) => [name, catalogServer(name)]));
const medium =
  'github playwright context7 notion slack grafana-community splunk gmail kubernetes postgres-mcp-pro figma';

/** Real catalogs of 97, 253 and 511 tools. */
export const stacks = {
  small: stackOf('context7 playwright postgres-mcp-pro filesystem memory chrome-devtools'),
  medium: stackOf(medium),
  large: stackOf(`${medium} atlassian google-workspace supabase stripe hubspot`),
};

/** The four reference servers, with their files kept in `folder`. */
export function referenceServers(folder) {
  const server = (name, ...args) => ({
    command: 'node',
    args: [peer(`@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
  });
  return {
    filesystem: server('filesystem', folder),
    memory: { ...server('memory'), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } },
    'sequential-thinking': server('sequential-thinking'),
    everything: server('everything'),
  };
}
