import { isJsonObject } from '../../catalog/json.ts';
import { plural } from '../../catalog/wording.ts';
import { disableServer } from '../../claude-code/edits/disable-server.ts';
import type { Setup } from '../../claude-code/setup.ts';
import { findingFor, savingIfOff, type Case, type Judge } from './judgement.ts';
import { describeChances, enoughEvidence, isEnough } from './record-of.ts';

/** The one verdict that `fix --yes` acts on by taking something away. Any sign of use, in any project, rules it out. */
export const judgeUnused: Judge = (server) => {
  const { name, snapshot, record, reach } = server;
  if ((record.use?.uses ?? 0) > 0 || doubtAboutSilence(server) !== undefined) return undefined;
  const reason = `never used in ${describeChances(record.chances)}`;
  const saving = savingIfOff(server);
  const finding = findingFor(server, {
    rule: 'unused-server',
    severity: 'warning',
    message: `${name} was ${reason}`,
    evidence: ['no call, resource read or prompt use in all retained history of any project'],
    advice: 'Run `mcptare fix` to switch it off. Its entry stays.',
    remedy: disableServer(snapshot.setup, name, reach),
    saving,
    // With `auto`, a smaller stack can fall below the threshold and be loaded whole.
    safe: (saving?.tokens ?? 0) >= 0,
  });
  return { verdict: 'disable', reason, finding };
};

/** Why the lack of a call does not show that something is unused. */
export function doubtAboutSilence({ name, snapshot, record }: Case): string | undefined {
  const { coverage, conversations } = snapshot.history;
  if (coverage.unreadable.length > 0) return `${plural(coverage.unreadable.length, 'transcript')} could not be read`;
  if (conversations.length === 0) return 'no history to judge by';
  if (isCalledByHook(snapshot.setup, name)) return 'a hook calls it, which history does not show';
  if (isEnough(record.chances)) return undefined;
  const needed = `${enoughEvidence.requests} over ${enoughEvidence.days}`;
  if (record.chances.requests === 0) return 'history does not show that it was ever offered';
  return `offered in only ${describeChances(record.chances)}; a verdict needs ${needed}`;
}

function isCalledByHook({ files }: Setup, name: string): boolean {
  const calls = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.some(calls)
      : isJsonObject(value) && (value.server === name || calls(Object.values(value)));
  return files.some(({ content }) => calls(content?.hooks));
}
