import { join, resolve } from 'node:path';
import { safeName } from '../../catalog/expose-names.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { gatewayName, type InstalledGateway } from '../../catalog/installed-gateway.ts';
import { objectOf } from '../../catalog/json.ts';
import { listOf } from '../../catalog/json-schema.ts';
import { placeOf } from '../edits/remedy.ts';
import { configFiles, statOf } from '../settings/config-files.ts';
import { headerOf, markdownIn } from '../settings/find-agent.ts';
import { ancestorsOf } from '../settings/find-paths.ts';
import type { Setup } from '../setup.ts';
import { wireName, wirePrefix } from '../wire-name.ts';
import { hooksOf, matcherCovers, pluginRoots, toolEvents, type ToolHook } from './tool-hooks.ts';

const largestScript = 2 ** 20;

/** Tells, for a server, which of the user's rules and hooks would stop applying to it behind the gateway. */
export type LostGuard = (
  server: string,
  catalog: Catalog,
  gateway: Pick<InstalledGateway, 'mode' | 'code'>,
) => string | undefined;

export function findLostGuard(setup: Setup, home: string): LostGuard {
  const hooks = hooksOf(setup).map((hook) => ({ ...hook, text: textOf(hook, setup, home) }));
  const headers = markdownHeaders(setup);
  return (server, { tools }, { mode, code }) => {
    const prefix = wirePrefix(server);
    const named = new RegExp(String.raw`${prefix.slice(0, -2)}(?:__|(?![\w-]))`);
    // The gateway obeys rules about whole tools, and not those about arguments.
    const rule = setup.permissions.rules.find(
      ({ rule: text, behaviour }) =>
        behaviour !== 'allow' &&
        /\((?!\*?\))/.test(text) &&
        text.startsWith('mcp__') &&
        (named.test(text) || /^mcp__[^_]*\*/.test(text)),
    );
    if (rule) return `the gateway cannot keep a rule on its arguments in ${placeOf(rule)}`;
    const header = headers.find(({ text, servers }) => named.test(text) || servers.includes(server));
    if (header) return `${header.file} names it`;
    if (tools.some(({ _meta }) => _meta?.['anthropic/requiresUserInteraction']) && (mode === 'search' || code))
      return 'it has tools that Claude Code asks about at every call';

    const runners = [...(mode === 'search' ? ['call_tool', 'call_write_tool'] : []), ...(code ? ['run_code'] : [])];
    const isLost = ({ event, matcher, canCopy, text }: (typeof hooks)[number]): boolean => {
      if (named.test(text) || text.includes(`"server":${JSON.stringify(server)}`)) return true;
      const covers = (name: string): boolean => matcherCovers(matcher, name);
      if (event.startsWith('Elicitation')) return covers(server) && !covers(gatewayName);
      if (!toolEvents.includes(event)) return false;
      const hooked = tools.filter(({ name }) => covers(wireName(server, name)));
      if (hooked.length > 0 && !runners.every((runner) => covers(wireName(gatewayName, runner)))) return true;
      return !canCopy && !hooked.every(({ name }) => covers(wireName(gatewayName, safeName(`${server}__${name}`))));
    };
    const hook = hooks.find(isLost);
    return hook && `a ${hook.event} hook in ${hook.file} would no longer see its calls`;
  };
}

/** A hook's handlers and the scripts that they run, which may test a tool's name for themselves. */
function textOf({ group, pluginRoot }: ToolHook, { paths }: Setup, home: string): string {
  const folders: Record<string, string | undefined> = {
    HOME: home,
    CLAUDE_PROJECT_DIR: paths.cwd,
    CLAUDE_PLUGIN_ROOT: pluginRoot,
  };
  const scripts = listOf(group.hooks)
    .map(objectOf)
    .flatMap(({ command, args }) => [
      ...String(command ?? '')
        .replace(/["']/g, '')
        .split(/\s+/),
      ...listOf(args).map(String),
    ])
    .map((word) =>
      word.replace(/^~/, () => home).replace(/\$\{?(\w+)\}?/g, (whole, name: string) => folders[name] ?? whole),
    )
    .map((word) => resolve(paths.cwd, word))
    .filter((file) => (statOf(file)?.size ?? Infinity) < largestScript);
  return [JSON.stringify(group.hooks), ...scripts.map((file) => configFiles().text(file))].join('\n');
}

/** The headers of subagents, skills and commands, without the approvals that they give, whose loss only adds a question. */
function markdownHeaders(setup: Setup): { file: string; text: string; servers: string[] }[] {
  const { configDir, managedDir, cwd } = setup.paths;
  const roots = [
    configDir,
    ...[managedDir, ...ancestorsOf(cwd)].map((folder) => join(folder, '.claude')),
    ...pluginRoots(setup),
  ];
  const files = [...new Set(roots)].flatMap((root) => [
    ...markdownIn(join(root, 'agents')),
    ...markdownIn(join(root, 'commands')),
    ...markdownIn(join(root, 'skills'), 1),
  ]);
  return files.map((file) => {
    const fields = headerOf(configFiles().text(file) ?? '').split(/\r?\n(?=\w)/);
    const servers = fields.find((field) => field.startsWith('mcpServers:'))?.split(/[\s,[\]"']+/) ?? [];
    return { file, servers, text: fields.filter((field) => !/^(?:allowed-tools|description):/.test(field)).join('\n') };
  });
}
