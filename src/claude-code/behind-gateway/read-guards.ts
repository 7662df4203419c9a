import { join, resolve } from 'node:path';
import { objectOf } from '../../catalog/json.ts';
import { listOf } from '../../catalog/json-schema.ts';
import { configFiles, stampOf, statOf } from '../settings/config-files.ts';
import { headerOf, markdownIn } from '../settings/find-agent.ts';
import { ancestorsOf } from '../settings/find-paths.ts';
import type { PermissionRule, Setup } from '../setup.ts';
import { hooksOf, pluginRoots, type ToolHook } from './tool-hooks.ts';

/** The header of a subagent, skill or command. */
type Header = {
  file: string;
  /** Without the approvals that it gives, whose loss only adds a question. */
  text: string;
  servers: string[];
  /** The names and globs in its `disallowedTools` and its hooks. */
  guarded: string[];
};

/** What the user has set up around tools, which only Claude Code can apply. */
export type Guards = { argumentRules: PermissionRule[]; hooks: (ToolHook & { text: string })[]; headers: Header[] };

const largestScript = 2 ** 20;

export function readGuards(setup: Setup, home: string): Guards {
  return {
    argumentRules: setup.permissions.rules.filter(
      ({ rule, behaviour }) => behaviour !== 'allow' && /^mcp__[^(]*\((?!\*?\))/.test(rule),
    ),
    hooks: hooksOf(setup).map((hook) => ({ ...hook, text: textOf(hook, setup, home) })),
    headers: markdownFiles(setup).map(currentHeader),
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

function markdownFiles(setup: Setup): string[] {
  const { configDir, managedDir, cwd } = setup.paths;
  const roots = [
    configDir,
    ...[managedDir, ...ancestorsOf(cwd)].map((folder) => join(folder, '.claude')),
    ...pluginRoots(setup),
  ];
  return [...new Set(roots)].flatMap((root) => [
    ...markdownIn(join(root, 'agents')),
    ...markdownIn(join(root, 'commands')),
    ...markdownIn(join(root, 'skills'), 1),
  ]);
}

const known = new Map<string, { stamp: string; header: Header }>();

/** The gateway asks before its calls, and there can be hundreds of skills. */
function currentHeader(file: string): Header {
  const stamp = stampOf(file);
  if (known.get(file)?.stamp !== stamp) known.set(file, { stamp, header: readHeader(file) });
  return known.get(file)!.header;
}

function readHeader(file: string): Header {
  const fields = headerOf(configFiles().text(file) ?? '').split(/\r?\n(?=\w)/);
  const textOfFields = (name: RegExp): string => fields.filter((field) => name.test(field)).join('\n');
  const guarded = textOfFields(/^(?:disallowedTools|disallowed-tools|hooks):/).match(/mcp__(?:[\w*-]|\.[*+])*/g) ?? [];
  return {
    file,
    text: textOfFields(/^(?!allowed-tools:|description:)/),
    servers: textOfFields(/^mcpServers:/).split(/[\s,[\]"']+/),
    guarded: guarded.map((name) => name.replace(/\.[*+]/g, '*')),
  };
}
