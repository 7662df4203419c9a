import { plural } from '../../catalog/wording.ts';
import { disableServer } from '../../claude-code/edits/disable-server.ts';
import { scopeToAgent } from '../../claude-code/edits/scope-to-agent.ts';
import { scopeToProjects } from '../../claude-code/edits/scope-to-projects.ts';
import { projectAt } from '../../claude-code/transcripts/project-at.ts';
import { selectHistory } from '../../claude-code/transcripts/select-history.ts';
import { workloadOf } from '../../claude-code/transcripts/workload-of.ts';
import { footprint } from '../../cost/footprint.ts';
import { isWorthwhile, savingBetween } from '../saving.ts';
import { doubtAboutSilence } from './judge-unused.ts';
import { findingFor, quoted, savingIfOff, type Case, type Judge, type Judgement } from './judgement.ts';
import { availabilities, describeChances, isEnough, isProjectsOwn } from './record-of.ts';

/** Subagents that come with Claude Code have no file to hold a server. */
const builtinAgents = new Set(['general-purpose', 'Explore', 'Plan', 'unknown', 'fork']);

/** A server that only some projects, or one subagent, use. */
export const judgeScope: Judge = (server) =>
  doubtAboutSilence(server) === undefined ? (toOthers(server) ?? toAgent(server) ?? toThisOne(server)) : undefined;

function toOthers(server: Case): Judgement | undefined {
  const { name, snapshot, record } = server;
  const projects = usingProjects(server);
  if (record.use!.projects.some(({ project }) => snapshot.isHere(project)) || !isEnough(record.chancesHere))
    return undefined;
  const reason = `used in ${plural(projects.length, 'other project')}, but not in ${describeChances(record.chancesHere)} here`;
  const remedy = disableServer(snapshot.setup, name, 'here');
  return scoped(server, reason, 'to switch it off in this project', { remedy, saving: savingIfOff(server) });
}

function toAgent(server: Case): Judgement | undefined {
  const { name, snapshot, record } = server;
  const [{ agent } = { agent: null }, ...others] = record.use!.agents;
  if (agent === null || others.length > 0 || builtinAgents.has(agent)) return undefined;
  const remedy = scopeToAgent(snapshot.setup, name, agent);
  const saving = savingIfOff(server);
  return scoped(server, `only the subagent ${agent} uses it`, "to move it to that subagent's file", { remedy, saving });
}

/** The saving is in the other projects, so their history is replayed. */
function toThisOne(server: Case): Judgement | undefined {
  const { name, snapshot, record } = server;
  const keep = usingProjects(server);
  if (isProjectsOwn(server) || keep.length > 1 || !snapshot.isHere(record.use!.projects[0]?.project ?? ''))
    return undefined;
  const elsewhere = selectHistory(snapshot.history, { project: (folder) => !snapshot.isHere(folder) });
  const { chances } = availabilities(snapshot, elsewhere, [server]).get(name)!;
  const { scenario, counter, pricing, since } = snapshot;
  const without = footprint({ ...scenario, servers: scenario.servers.filter((other) => other.name !== name) }, counter);
  if (!isEnough(chances)) return undefined;
  const there = savingBetween(snapshot.footprint, without, workloadOf(selectHistory(elsewhere, { since }), pricing));
  if (!isWorthwhile(there, pricing)) return undefined;
  const others = [...new Set(elsewhere.conversations.map(({ project }) => project))];
  const remedy = scopeToProjects(
    snapshot.setup,
    name,
    keep,
    others.map((folder) => projectAt(folder).name),
  );
  const saving = { ...there, tokens: 0, mcpTokens: 0, builtinTokens: 0 };
  const reason = `used only here, and not in ${describeChances(chances)} in other projects`;
  return scoped(server, reason, 'to switch it off in your other projects', { remedy, saving });
}

function usingProjects({ record }: Case): string[] {
  return [...new Set(record.use!.projects.map(({ project }) => projectAt(project).name))];
}

function scoped(
  server: Case,
  reason: string,
  purpose: string,
  proposal: Pick<Parameters<typeof findingFor>[1], 'remedy' | 'saving'>,
): Judgement {
  const finding = findingFor(server, {
    rule: 'scope-server',
    severity: 'info',
    message: `${server.name}: ${reason}`,
    evidence: [],
    advice: `Run \`mcptare fix --scope ${quoted(server.name)}\` ${purpose}.`,
    ...proposal,
  });
  return { verdict: 'scope', reason, finding };
}
