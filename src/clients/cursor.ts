import { join } from 'node:path';
import { unknownTokenizer, type Client, type Source } from './client.ts';
import { commonFields, commonKeys, stdioEntry } from './entry-fields.ts';
import { projectFolders } from './folders.ts';
import { editorReferences } from './references.ts';

export const cursor: Client = {
  title: 'Cursor',
  sources(host) {
    const [root = host.cwd] = projectFolders(host.cwd);
    const references = editorReferences(
      host,
      root,
      'env|userHome|workspaceFolder|workspaceFolderBasename|pathSeparator|/',
    );
    const source = (folder: string, scope: Source['scope']): Source => {
      return { file: join(folder, '.cursor', 'mcp.json'), scope, syntax: 'jsonc', key: 'mcpServers', references };
    };
    return [source(host.home, 'user'), source(root, 'project'), source(host.cwd, 'project')];
  },
  translate: (entry) => ({ entry: { ...commonFields(entry), envFile: entry.envFile } }),
  knowledge: () => ({
    deferral: 'deferred',
    announcesTools: true,
    deferralNote: 'Its makers say that it sends only the names of tools, and reads a definition when it needs one.',
    tokenizerNote: unknownTokenizer,
  }),
  wireName: (_, tool) => tool,
  portableKeys: commonKeys,
  ruleFiles: ({ home, cwd }) =>
    [home, ...projectFolders(cwd)].flatMap((folder) =>
      ['cli-config.json', 'cli.json', 'permissions.json', 'hooks.json'].map((name) => join(folder, '.cursor', name)),
    ),
  hasHiddenSwitches: true,
  disable: (name) => ({ op: 'unset', path: ['mcpServers', name] }),
  addGateway: (name, launch) => [{ op: 'set', path: ['mcpServers', name], value: stdioEntry(launch) }],
};
