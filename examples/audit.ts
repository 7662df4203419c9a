// node audit.ts: what each of this project's servers adds to every request, and what to do about it.
import { audit } from 'mcptare';

const { totals, servers } = await audit({ project: '.', since: 'all' });

console.log(`MCP servers add ${totals.mcpTokens} tokens to every request.`);
for (const { name, residentTokens, verdict } of servers) console.log(`${name}: ${residentTokens}, ${verdict}`);
