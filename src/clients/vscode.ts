import { join } from 'node:path';
import { unknownTokenizer, type Client, type Source } from './client.ts';
import { commonFields, commonKeys, namesIn, stdioEntry } from './entry-fields.ts';
import { appData, projectFolders } from './folders.ts';
import { bracedVariable, editorReferences, shellReferences } from './references.ts';

const variables =
  'env|input|command|config|userHome|workspaceRoot|workspaceFolder|workspaceFolderBasename|pathSeparator|/';

export const vscode: Client = {
  title: 'VS Code',
  sources(host) {
    const [root = host.cwd] = projectFolders(host.cwd);
    const own = (scope: Source['scope'], ...path: string[]): Source => {
      const references = editorReferences(host, root, variables);
      return { file: join(...path, 'mcp.json'), scope, syntax: 'jsonc', key: 'servers', references };
    };
    const portable = (scope: Source['scope'], ...path: string[]): Source => {
      const references = shellReferences(host, () => bracedVariable);
      return { file: join(...path), scope, syntax: 'jsonc', key: 'mcpServers', references };
    };
    return [
      portable('user', host.env.COPILOT_HOME || join(host.home, '.copilot'), 'mcp-config.json'),
      own('user', appData(host), 'Code', 'User'),
      portable('project', root, '.mcp.json'),
      own('project', root, '.vscode'),
      own('project', host.cwd, '.vscode'),
    ];
  },
  translate(entry) {
    const tools = namesIn(entry.tools);
    return {
      entry: { ...commonFields(entry), envFile: entry.envFile },
      includeTools: tools?.includes('*') ? undefined : tools,
    };
  },
  knowledge: () => ({
    deferral: 'unknown',
    deferralNote:
      'It searches for tools with some models, and groups them past 128. Its file does not say which, so they are counted as sent in full.',
    tokenizerNote: unknownTokenizer,
    toolLimit: 128,
  }),
  wireName: (server, tool) => `mcp_${server}_${tool}`,
  portableKeys: [...commonKeys, 'gallery', 'version', 'tools'],
  hasHiddenSwitches: true,
  disable: (name) => ({ op: 'unset', path: ['servers', name] }),
  addGateway: (name, launch) => [
    { op: 'set', path: ['servers', name], value: { type: 'stdio', ...stdioEntry(launch) } },
  ],
};
