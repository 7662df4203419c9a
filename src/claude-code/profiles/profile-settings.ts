import { safeName, spellingsOf } from '../../catalog/expose-names.ts';
import { passes } from '../../catalog/filter.ts';
import { gatewayName } from '../../catalog/installed-gateway.ts';
import { valueAt } from '../../catalog/json.ts';
import { listOf } from '../../catalog/json-schema.ts';
import type { Profile } from '../../catalog/profile.ts';
import { McptareError } from '../../error.ts';
import { canDeny, twinsOf } from '../edits/disable-server.ts';
import type { Catalogs } from '../predict-scenario.ts';
import type { Setup } from '../setup.ts';
import { wireName, wirePrefix } from '../wire-name.ts';

/** Settings that only take away, and hold only names. */
type ProfileSettings = {
  deniedMcpServers: { serverName: string }[];
  permissions: { deny: string[] };
  disableClaudeAiConnectors?: true;
};

const isConnector = (name: string): boolean => name.startsWith('claude.ai ');

/**
 * What narrows Claude Code to a profile. The chosen servers load from where they always do, so their names, sign-ins,
 * approvals and rules stay as they are, and no entry is copied.
 */
export function profileSettings(setup: Setup, profile: Profile, catalogs: Catalogs): ProfileSettings {
  const global = setup.files.find(({ kind }) => kind === 'global')?.content;
  const connectors = listOf(valueAt(global, ['claudeAiMcpEverConnected'])).map(String);
  const keepsConnectors = profile.servers.some(isConnector);
  const known = [
    ...setup.servers.flatMap(({ name }) => [name, ...twinsOf(setup, name)]),
    ...(keepsConnectors ? connectors : []),
  ];
  const needsGateway = setup.servers.some(({ name, behindGateway }) => behindGateway && profile.servers.includes(name));
  const kept = needsGateway ? [...profile.servers, gatewayName] : profile.servers;
  const others = [...new Set(known)].filter((name) => !kept.includes(name));
  const odd = others.find((name) => !canDeny(setup, name));
  if (odd !== undefined) {
    throw new McptareError('old-claude', `Claude Code ${setup.version.value} cannot leave out ${odd} for one run`, {
      hint: 'Update Claude Code.',
    });
  }
  return {
    deniedMcpServers: others.map((serverName) => ({ serverName })),
    permissions: { deny: deniedTools(profile, catalogs) },
    ...(!keepsConnectors && { disableClaudeAiConnectors: true }),
  };
}

/** A rule for each known tool that the profile leaves out, and its `deny` globs for tools that appear later. */
export function deniedTools(profile: Profile, catalogs: Catalogs): string[] {
  const exact = [...catalogs].flatMap(([server, catalog]) => {
    if (!profile.servers.includes(server)) return [];
    const tools =
      'sizes' in catalog
        ? catalog.sizes.map((size) => size.wireName.slice(wirePrefix(server).length))
        : catalog.tools.map(({ name }) => name);
    return tools
      .filter((tool) => !passes([profile], server, spellingsOf(server, tool, safeName(`${server}__${tool}`))))
      .map((tool) => wireName(server, tool));
  });
  // Without `__` or `*`, a rule would name a whole server, which as a pattern it does not.
  const globs = (profile.deny ?? []).filter((pattern) => /__|\*/.test(pattern));
  return [...new Set([...exact, ...globs.map((pattern) => `mcp__${pattern.split('*').map(safeName).join('*')}`)])];
}

/** Why Claude Code would not load each of the profile's servers here. */
export function absentServers(setup: Setup, profile: Profile): { name: string; reason: string }[] {
  return profile.servers.flatMap((name) => {
    const server = setup.servers.find((candidate) => candidate.name === name);
    if (!server) return isConnector(name) ? [] : [{ name, reason: 'not configured in this project' }];
    // Claude Code asks about the one, and the other loads once its twin is left out.
    const loads = ['active', 'needs-approval', 'shadowed'].includes(server.state);
    return loads ? [] : [{ name, reason: server.stateReason ?? server.state }];
  });
}
