import { figure, plural } from '../../catalog/wording.ts';
import { denyTools } from '../../claude-code/edits/deny-tools.ts';
import type { Saving } from '../finding.ts';
import { isWorthwhile, savingOf } from '../saving.ts';
import { named } from '../server-rows.ts';
import type { Snapshot } from '../snapshot.ts';
import { withServerChanged } from '../with-server.ts';
import { doubtAboutSilence } from './judge-unused.ts';
import { findingFor, quoted, type Case, type Judge, type Judgement } from './judgement.ts';
import { describeChances } from './record-of.ts';

/** A server in use, of which much never is. */
export const judgeTrim: Judge = (server) => {
  const judgement = proposeTrim(server);
  return judgement && isWorthwhile(judgement.finding!.saving!, server.snapshot.pricing) ? judgement : undefined;
};

export function proposeTrim(server: Case): Judgement | undefined {
  const { name, snapshot, record, reach } = server;
  const called = new Set(record.use?.tools.filter(({ calls }) => calls > 0).map(({ wireName }) => wireName));
  // A script or a damaged line may have called any of its tools.
  if (called.size === 0 || record.use!.otherTraces > 0 || doubtAboutSilence(server) !== undefined) return undefined;
  const offered = named(snapshot.footprint.servers, name)?.tools.filter(({ loading }) => loading !== 'removed') ?? [];
  const idle = offered.filter(({ wireName }) => !called.has(wireName));
  if (idle.length === 0 || idle.length === offered.length) return undefined;
  const wireNames = idle.map(({ wireName }) => wireName);
  const reason = `${figure(idle.length)} of its ${plural(offered.length, 'tool')} never called`;
  const restoring = snapshot.scenario.toolSearch.enabled ? '' : ' Tool Search would save most of this and keep them.';
  const finding = findingFor(server, {
    rule: 'unused-tools',
    severity: 'info',
    message: `${name} has ${reason}`,
    evidence: [`not called in ${describeChances(record.chances)}: ${idle.map((tool) => tool.name).join(', ')}`],
    advice: `Run \`mcptare fix --trim ${quoted(name)}\` to deny them.${restoring}`,
    remedy: denyTools(snapshot.setup, wireNames, reach),
    saving: savingOfDenying(snapshot, wireNames, name),
  });
  return { verdict: 'trim', reason, finding };
}

/** The tools are one server's or, with none named, Claude Code's own. */
export function savingOfDenying(snapshot: Snapshot, wireNames: string[], server?: string): Saving {
  const { setup } = snapshot;
  const denials = wireNames.map((rule) => ({ source: 'local', behaviour: 'deny', rule }) as const);
  const permissions = { ...setup.permissions, rules: [...setup.permissions.rules, ...denials] };
  const denying = { ...setup, permissions };
  return savingOf(
    snapshot,
    server ? withServerChanged(snapshot, server, denying) : snapshot.predict({ setup: denying }),
  );
}
