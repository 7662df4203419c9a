import { findingFor, type Judge } from './judgement.ts';

/** A server that cannot be used has no calls, and that says nothing of whether it is wanted. */
export const judgeBroken: Judge = (server) => {
  const { name, status, statusReason, snapshot } = server;
  const lastSeen = snapshot.observation?.unavailable.find((entry) => entry.server === name)?.reason;
  const isSignedOut = lastSeen === 'needs-auth' && status !== 'failed';
  const reason =
    status === 'failed'
      ? (statusReason ?? 'it does not start')
      : isSignedOut
        ? 'it needed sign-in in your last conversation'
        : lastSeen === 'failed' && status !== 'connected'
          ? 'it failed in your last conversation'
          : undefined;
  if (reason === undefined) return undefined;
  const finding = findingFor(server, {
    rule: 'failing-server',
    severity: 'warning',
    message: `${name} cannot be used: ${reason}`,
    evidence: [],
    advice: isSignedOut
      ? 'Sign in from /mcp in Claude Code.'
      : 'Correct its entry, or switch it off in /mcp. Then run `mcptare --refresh`.',
  });
  return { verdict: 'repair', reason, finding };
};
