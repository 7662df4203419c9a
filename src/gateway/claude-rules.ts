import { statSync } from 'node:fs';
import type { OfferedTool } from '../catalog/expose.ts';
import { permissionOf } from '../claude-code/permission-of.ts';
import { readPermissions } from '../claude-code/read-setup.ts';
import { parentFlags } from '../claude-code/settings/launch-flags.ts';
import type { Permissions } from '../claude-code/setup.ts';
import { wireName } from '../claude-code/wire-name.ts';
import type { Host } from '../system/host.ts';
import type { Route } from './extension.ts';

/** What a client's own permission rules say of each tool. */
export type Rules = (tool: OfferedTool, route?: Route) => 'deny' | 'ask' | 'allow' | undefined;

/** A file that did not exist, such as a new managed drop-in, is found by reading everything again. */
const rereadMs = 1000;

/** Gives Claude Code's rules as they stand now: the same function for as long as they are the same. */
export function watchClaudeRules(host: Host, isParent: boolean): () => Rules {
  const flags = isParent ? parentFlags(host.platform) : {};
  let permissions = readPermissions(host, flags);
  let rules = rulesOf(permissions);
  let [stamp, readAt] = ['', -Infinity];
  return () => {
    // Taken before the reading, so that an edit during it is noticed next time.
    const now = permissions.files.map(({ file }) => stampOf(file)).join();
    if (now === stamp && performance.now() - readAt < rereadMs) return rules;
    [stamp, readAt] = [now, performance.now()];
    const earlier = permissions;
    try {
      permissions = readPermissions(host, flags);
    } catch {
      // The project's folder has gone. The rules last read still hold.
      return rules;
    }
    // A file that is half saved, or broken by an edit, must not lift what it forbade.
    const broken = permissions.files.filter(({ state }) => state === 'void').map(({ file }) => file);
    permissions.rules.push(
      ...earlier.rules.filter(({ behaviour, file }) => behaviour !== 'allow' && broken.includes(file!)),
    );
    if (textOf(permissions) !== textOf(earlier)) rules = rulesOf(permissions);
    return rules;
  };
}

const textOf = ({ rules }: Permissions): string =>
  JSON.stringify(rules.map(({ behaviour, rule }) => [behaviour, rule]));

function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ctimeMs} ${stats.size} ${stats.ino}` : '';
  } catch {
    return '';
  }
}

function rulesOf(permissions: Permissions): Rules {
  const ours = (tool: string): string => wireName('mcptare', tool);
  // A rule that covers the gateway's own tools is applied by Claude Code, and must not approve all that is behind them.
  const specific = permissions.rules.filter((rule) =>
    ['call_tool', 'call_write_tool', 'run_code'].every(
      (own) => !permissionOf({ ...permissions, rules: [rule] }, ours(own)),
    ),
  );
  return ({ name, server, tool }, route) => {
    const verdicts = [
      permissionOf(permissions, wireName(server, tool.name), server),
      // Claude Code sees the new name only when it calls the tool by it.
      route === 'direct' ? undefined : permissionOf({ ...permissions, rules: specific }, ours(name)),
    ];
    return (['deny', 'ask', 'allow'] as const).find((verdict) => verdicts.includes(verdict));
  };
}
