import type { Catalog } from '../../catalog/catalog.ts';
import { expose } from '../../catalog/expose.ts';
import { listOf } from '../../catalog/json-schema.ts';
import { objectOf, type JsonObject } from '../../catalog/json.ts';
import type { Profile } from '../../catalog/profile.ts';
import { removingRules } from '../../claude-code/permission-of.ts';
import { predictScenario } from '../../claude-code/predict-scenario.ts';
import { deniedTools } from '../../claude-code/profiles/profile-settings.ts';
import { readSetup, type SetupOptions } from '../../claude-code/read-setup.ts';
import type { Setup } from '../../claude-code/setup.ts';
import { wireName } from '../../claude-code/wire-name.ts';
import type { ArmDefinition, GatewayDefinition } from '../../config/experiment-schema.ts';
import { findProfile } from '../../config/find-profile.ts';
import { footprint, type Footprint } from '../../cost/footprint.ts';
import { McptareError } from '../../error.ts';
import type { ArmRecord } from '../experiment-record.ts';
import type { Lab } from '../lab.ts';
import { changesOf, refuseDiverting } from './arm-changes.ts';
import type { Stock, Stocked } from './take-stock.ts';

export const gatewayName = 'mcptare';

export type Arm = {
  record: ArmRecord;
  /** Absent when Claude Code chooses. */
  model?: string;
  settings: JsonObject;
  /** The user's setup with the arm's settings above it. */
  setup: Setup;
  predicted: Footprint;
  servers: Stocked[];
  /** False when the arm asks for no server at all. */
  takesServers: boolean;
  gateway?: GatewayDefinition;
  /** Why it cannot run: it names a server that cannot take part. */
  blocked?: string;
};

export type ArmOptions = Pick<SetupOptions, 'model' | 'trustProject'> & { profiles?: Record<string, Profile> };

export async function planArm(lab: Lab, definition: ArmDefinition, stock: Stock, options: ArmOptions): Promise<Arm> {
  const { gateway, model = options.model } = definition;
  const refuse = (what: string, hint: string): never => {
    throw new McptareError('invalid-experiment', `The arm "${definition.name}" ${what}`, { hint });
  };
  const profile = definition.profile === undefined ? undefined : findProfile(options, definition.profile);
  const find = (name: string): Stocked =>
    stock.get(name) ??
    refuse(`names the server "${name}", which is not configured here`, '`mcptare audit` lists the servers.');
  const chosen = definition.servers ?? profile?.servers;
  const named = [chosen, definition.alwaysLoad, gateway?.servers].flatMap((names) => names?.map(find) ?? []);
  const missing = named.find(({ leftOut }) => leftOut);
  const servers = [...stock.values()]
    .filter(({ name, leftOut }) => !leftOut && (chosen?.includes(name) ?? true))
    .map((server) =>
      definition.alwaysLoad?.includes(server.name)
        ? { ...server, extras: { ...server.extras, alwaysLoad: true } }
        : server,
    );
  if (gateway && servers.some(({ name }) => name === gatewayName)) {
    refuse('would put a gateway in front of the installed one', 'List its `servers`, or run `mcptare undo` first.');
  }

  const settings = settingsOf(definition, servers, profile);
  if (!lab.live) refuseDiverting(definition.name, settings);
  const entries = [...servers, ...(gateway ? [{ name: gatewayName, extras: {} }] : [])].map(({ name, extras }) => [
    name,
    { command: 'stand-in', ...extras },
  ]);
  const mcpConfig = [JSON.stringify({ mcpServers: Object.fromEntries(entries) })];
  const flags = { settings: JSON.stringify(settings), mcpConfig, strictMcpConfig: true };
  const setup = readSetup(lab.host, { version: lab.setup.version, trustProject: options.trustProject, model, flags });
  const counter = await lab.counterFor(setup.model.id);
  const scenario = predictScenario(setup, catalogsOf({ servers, gateway, setup }), counter);
  const predicted = footprint(scenario, counter);
  // These versions would take our own address as a reason to stop deferring.
  if (!lab.live && setup.behaviour.customUrlTurnsSearchOff && scenario.toolSearch.cause === 'default') {
    settings.env = { ...objectOf(settings.env), ENABLE_TOOL_SEARCH: 'true' };
  }
  return {
    record: {
      name: definition.name,
      changes: changesOf(definition),
      model: setup.model.id,
      window: predicted.window,
      servers: servers.map(({ name }) => name),
      predictedTokens: predicted.residentTokens,
      predictedServerTokens: predicted.mcpTokens,
    },
    model,
    settings,
    setup,
    predicted,
    servers,
    takesServers: chosen?.length !== 0,
    gateway,
    blocked: missing && `${missing.name} cannot take part: ${missing.leftOut}`,
  };
}

export function isBehindGateway({ gateway }: Pick<Arm, 'gateway'>, server: string): boolean {
  return gateway !== undefined && (gateway.servers?.includes(server) ?? true);
}

/** The settings with more permission rules. */
export function withRules(settings: JsonObject, rules: Record<string, string[]>): JsonObject {
  const permissions = { ...objectOf(settings.permissions) };
  for (const [kind, more] of Object.entries(rules)) permissions[kind] = [...listOf(permissions[kind]), ...more];
  return { ...settings, permissions };
}

function settingsOf({ settings = {}, env }: ArmDefinition, servers: Stocked[], profile?: Profile): JsonObject {
  const deny = profile ? deniedTools(profile, listed(servers)) : [];
  return withRules({ ...settings, env: { ...objectOf(settings.env), ...env } }, { deny });
}

/** What Claude Code sees of the arm's servers. */
function catalogsOf(arm: Pick<Arm, 'servers' | 'gateway' | 'setup'>): Map<string, Catalog> {
  const { servers, gateway, setup } = arm;
  const behind = servers.filter(({ name }) => isBehindGateway(arm, name));
  const direct = listed(servers.filter((server) => !behind.includes(server)));
  if (!gateway) return direct;
  const surface = expose(listed(behind), {
    ...gateway,
    filters: [{ allow: gateway.allow, deny: gateway.deny }],
    pin: [...(gateway.pin ?? []), ...behind.filter(({ extras }) => extras.alwaysLoad).map(({ name }) => `${name}__*`)],
    withheld: ({ server, tool }) => removingRules(setup.permissions, wireName(server, tool.name)).length > 0,
  });
  return direct.set(gatewayName, surface);
}

function listed(servers: Stocked[]): Map<string, Catalog> {
  return new Map(servers.flatMap(({ name, catalog }) => (catalog ? [[name, catalog]] : [])));
}
