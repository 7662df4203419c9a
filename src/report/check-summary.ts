import type { Check } from '../audit/check/check-of.ts';
import { figure } from '../catalog/wording.ts';

/** The words and figures that every form of a check's report shows. */
export function checkSummary(check: Check): { headline: string; headings: string[]; rows: string[][]; footer: string } {
  const { passed, mcpTokens, budget, baselineTokens, servers, toolSearch } = check;
  const limits = [
    ...(budget === null ? [] : [`budget ${figure(budget)}`]),
    ...(baselineTokens === null ? [] : [`baseline ${figure(baselineTokens)}`]),
  ];
  const change = (tokens: number): string => (tokens > 0 ? `+${figure(tokens)}` : figure(tokens));
  const shared = servers.reduce((rest, { residentTokens }) => rest - residentTokens, mcpTokens);
  const rows = servers.map((server) => [
    server.name,
    server.source,
    ...[server.tools, server.onDemandTokens, server.residentTokens].map(figure),
    ...(server.baselineTokens === null ? [] : [change(server.residentTokens - server.baselineTokens)]),
  ]);
  const headings = [
    'Server',
    'Sizes',
    'Tools',
    'On demand',
    'Every request',
    ...(baselineTokens === null ? [] : ['Change']),
  ];
  const sharedRow = headings.map((_, index) => ['(shared by all)', '', '', '', figure(shared)][index] ?? '');
  return {
    headline:
      `${passed ? 'Passed' : 'Failed'}: MCP servers add ${figure(mcpTokens)} tokens to every request` +
      (limits.length > 0 ? ` (${limits.join(', ')})` : ''),
    headings,
    rows: shared > 0 ? [...rows, sharedRow] : rows,
    footer: `Tool Search is ${toolSearch.enabled ? 'on' : 'off'}. Tokens are ${check.basis} for ${check.model} on Claude Code ${check.claudeVersion}.`,
  };
}
