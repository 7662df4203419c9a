import type { Finding } from '../finding.ts';
import { aboutServer, evidenceAt, type Configured } from './finding-parts.ts';

/** Entries that Claude Code skips, also where another of the same name runs instead. */
export function invalidServer({ setup }: Configured): Finding[] {
  return setup.servers.flatMap((server): Finding[] => {
    const invalid = [server, ...server.shadows].filter(
      ({ name, state }) => name === server.name && state === 'invalid',
    );
    if (invalid.length === 0) return [];
    return [
      {
        ...aboutServer('invalid-server', server),
        severity: 'error',
        message: `Claude Code skips the ${invalid[0]!.scope} server ${server.name}: ${invalid[0]!.stateReason}`,
        evidence: invalid.map(({ origin }) => evidenceAt(origin, 'skipped')),
        remedy: 'Correct the entry, or remove it.',
      },
    ];
  });
}
