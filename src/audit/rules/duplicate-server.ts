import { sameJson } from '../../catalog/json.ts';
import { disableServer } from '../../claude-code/edits/disable-server.ts';
import type { SetupServer } from '../../claude-code/setup.ts';
import type { Finding } from '../finding.ts';
import type { Snapshot } from '../snapshot.ts';
import { aboutServer, evidenceAt, remedied } from './finding-parts.ts';
import { savingWithout } from './saving-without.ts';

/** The same server under two names is paid for twice. With other variables or headers it is another account, and no duplicate. */
export function duplicateServer(snapshot: Snapshot): Finding[] {
  const { setup, use } = snapshot;
  const callsOf = ({ name }: SetupServer): number => use.servers.find((server) => server.name === name)?.calls ?? 0;
  const busiestFirst = setup.servers
    .filter(({ state, config }) => state === 'active' && config)
    .sort((a, b) => callsOf(b) - callsOf(a));
  return busiestFirst.flatMap((server): Finding[] => {
    const kept = busiestFirst.find(({ config }) => sameJson(config, server.config));
    if (!kept || kept === server) return [];
    return [
      {
        ...aboutServer('duplicate-server', server),
        severity: 'warning',
        message: `${server.name} is the same server as ${kept.name}, so its tools are offered twice`,
        evidence: [server, kept].map(({ origin, name }) => evidenceAt(origin, name)),
        ...remedied(disableServer(setup, server.name, 'here'), `Turn ${server.name} off in this project.`),
        saving: savingWithout(snapshot, server.name),
      },
    ];
  });
}
