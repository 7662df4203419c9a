import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../catalog/json.ts';
import type { Lab } from '../lab.ts';
import { gatewayName, isBehindGateway, withRules, type Arm } from '../plan/plan-arm.ts';
import type { Task } from '../plan/resolve-task.ts';
import type { Stocked } from '../plan/take-stock.ts';
import { noteServer } from '../stand-ins/note-server.ts';
import { standIn } from '../stand-ins/stand-in.ts';
import { taskRules } from './task-rules.ts';

/** `self` is the program and first arguments that run mcptare. */
type Connecting = { realServers: boolean; self: string[] };

/** The `mcpServers` of a run. Runs that share them share what the gateway has learned. */
export function connectServers(lab: Lab, arm: Arm, task: Task, options: Connecting): Record<string, JsonObject> {
  const entryOf = (server: Stocked): JsonObject => {
    if (options.realServers && server.config) return { ...server.extras, ...server.config };
    const route =
      server === task.ownServer ? noteServer(lab.newFolder()) : standIn(server.name, server.catalog!, task.turns);
    return { type: 'http', url: lab.server.mount({ '': route }), alwaysLoad: server.extras.alwaysLoad };
  };
  const entries = (behind: boolean): Record<string, JsonObject> =>
    Object.fromEntries(
      [...arm.servers, ...(task.ownServer ? [task.ownServer] : [])]
        .filter(({ name }) => isBehindGateway(arm, name) === behind)
        .map((server) => [server.name, entryOf(server)]),
    );
  if (!arm.gateway) return entries(false);
  return { ...entries(false), [gatewayName]: gatewayEntry(lab, arm, task, entries(true), options) };
}

function gatewayEntry(lab: Lab, arm: Arm, task: Task, mcpServers: JsonObject, options: Connecting): JsonObject {
  const [command, ...args] = options.self;
  const folder = lab.newFolder();
  // The gateway obeys the rules that it finds in Claude Code's settings, and cannot see a `--settings` file.
  const rulesOf = (kind: string): string[] =>
    arm.setup.permissions.rules.filter(({ behaviour }) => behaviour === kind).map(({ rule }) => rule);
  const settings = withRules({ permissions: { deny: rulesOf('deny'), ask: rulesOf('ask') } }, taskRules(arm, task));
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(settings));
  // Real servers need the real home, and the sign-ins that mcptare keeps there.
  const homes = options.realServers ? [] : ['HOME', 'LOCALAPPDATA', 'XDG_CACHE_HOME', 'XDG_DATA_HOME'];
  return {
    command,
    args: [...args, 'serve', '--client', 'claude-code', '--servers', lab.newFile({ mcpServers })],
    env: {
      ...Object.fromEntries(homes.map((name) => [name, folder])),
      CLAUDE_CONFIG_DIR: folder,
      MCPTARE_CONFIG: lab.newFile({ gateway: { ...arm.gateway, servers: undefined, warm: undefined } }),
    },
  };
}
