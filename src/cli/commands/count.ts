import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { toApiTool, type Tool } from '../../catalog/tool.ts';
import { loadConfig } from '../../config/load-config.ts';
import { defaultModelId, findModel } from '../../cost/model.ts';
import { countTools } from '../../counting/count-tools.ts';
import { parseToolList } from '../../counting/parse-tool-list.ts';
import { readText } from '../../system/read-text.ts';
import { currentHost } from '../current-host.ts';
import { examples } from '../examples.ts';
import { addMoneyOptions, pricingFrom, type MoneyOptions } from '../money-options.ts';
import { currentTerminal, print, printJson } from '../output.ts';

type Options = MoneyOptions & { model: string; verify?: boolean; tools?: boolean; json?: boolean };

export function define(command: Command): void {
  command
    .argument('<file>', 'a JSON array of tools or {"tools": [...]}, in MCP or API shape; - reads standard input')
    .option('--model <id>', 'the model to count for', defaultModelId)
    .option('--tools', 'list every tool, not just the largest')
    .option('--verify', "ask the API's free count_tokens endpoint too (needs ANTHROPIC_API_KEY)")
    .option('--json', 'print JSON');
  addMoneyOptions(command)
    .addHelpText(
      'after',
      examples({
        'mcptare count tools.json': 'count a saved tools/list result',
        'mcptare count tools.json --model claude-sonnet-4-6 --verify': "check it against the API's own count",
      }),
    )
    .action(run);
}

async function run(source: string, options: Options): Promise<void> {
  const host = currentHost();
  const pricing = pricingFrom(options, await loadConfig(host));
  const count = await countTools(host, (await toolsFrom(source)).map(toApiTool), findModel(options.model), options);
  if (options.json) return printJson(count);
  const { countScreen } = await import('../../report/terminal/count-screen.ts');
  print(countScreen(currentTerminal(), count, pricing, { all: options.tools }));
}

async function toolsFrom(source: string): Promise<Tool[]> {
  if (source === '-') return parseToolList(await text(process.stdin), 'standard input');
  return parseToolList(readText(source), source);
}
