import { captureClaude } from './capture-api.mjs';
import { stdioGateway } from './gateway.ts';
import { launch } from './scratch.mjs';

export const use = (tool, input) => [{ name: `mcp__mcptare__${tool}`, input }];

/** Runs the real Claude Code with the gateway as its one server, and gives the text of each tool result. */
export async function converse(home, servers, flags, script, claudeArgs = []) {
  const warm = await stdioGateway(home, servers, flags);
  const args = launch(['serve', '--servers', home.path('servers.json'), ...flags]);
  home.write('~/.claude.json', { mcpServers: { mcptare: { command: 'node', args } } });
  const run = await captureClaude(home, { script, args: [...claudeArgs, '--allowedTools', 'mcp__mcptare'] });
  const blocks = run.requests.at(-1).messages.flatMap(({ content }) => content);
  const results = blocks.filter(({ type }) => type === 'tool_result').map(({ content }) => JSON.stringify(content));
  return { ...run, results, say: warm.say };
}
