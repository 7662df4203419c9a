import { safeName } from '../../catalog/expose-names.ts';
import type { Scenario } from '../../cost/scenario.ts';
import type { Saving } from '../finding.ts';
import { savingOf } from '../saving.ts';
import type { Snapshot } from '../snapshot.ts';
import { gatewayPays } from './gateway-advice.ts';

type Candidate = { name: string; wireName: string; calls: number };

const mostCandidates = 8;

const worth = ({ moneyPerMonth, tokensPerMonth }: Saving): number => moneyPerMonth ?? tokensPerMonth ?? 0;

/** The tools for which, replaying history, the searches that a pin spares outweigh the definition. */
export function choosePins(
  snapshot: Snapshot,
  servers: string[],
  unpinned: Scenario,
  predict: (pin: string[]) => Scenario,
): string[] {
  const candidates = mostUsed(snapshot, servers);
  if (candidates.length === 0) return [];
  const allPinned = predict(candidates.map(({ name }) => name));
  const chosen: Candidate[] = [];
  let best = { scenario: unpinned, saving: savingOf(snapshot, unpinned) };
  for (const candidate of candidates) {
    const scenario = withToolOf(allPinned, candidate.wireName, best.scenario);
    const saving = savingOf(snapshot, scenario);
    if (worth(saving) <= worth(best.saving) || (gatewayPays(best.saving) && !gatewayPays(saving))) continue;
    best = { scenario, saving };
    chosen.push(candidate);
  }
  return chosen.map(({ name }) => name);
}

/** A prediction takes time in step with all tools, so a candidate is tried by swapping its one row. */
function withToolOf(source: Scenario, wireName: string, scenario: Scenario): Scenario {
  const servers = scenario.servers.map((server, index) => {
    const at = server.tools.findIndex((tool) => tool.wireName === wireName);
    return at < 0 ? server : { ...server, tools: server.tools.with(at, source.servers[index]!.tools[at]!) };
  });
  return { ...scenario, servers };
}

function mostUsed({ use }: Snapshot, servers: string[]): Candidate[] {
  return use.servers
    .filter(({ name }) => servers.includes(name))
    .flatMap((server) =>
      server.tools.map(({ name, wireName, calls }) => ({ name: safeName(`${server.name}__${name}`), wireName, calls })),
    )
    .filter(({ calls }) => calls > 1)
    .sort((a, b) => b.calls - a.calls)
    .slice(0, mostCandidates);
}
