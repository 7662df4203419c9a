import type { Tool } from './tool.ts';

/** Every word here is sent with every request, so each must change what the model does. */
const description = [
  'Run an async TypeScript function body. Only what it returns or logs enters your context: chain, loop and filter',
  'in one script. Call server__tool as `await tools.server.tool(args)` (write - as _); it gives parsed JSON or text,',
  'or throws. Promise.all, `await search(query)` work; no imports or fetch. Result types may be from earlier calls.',
].join(' ');

/** `familiar` has the signatures of tools that the user often needs, each of which saves a search. */
export function runCodeTool(familiar = ''): Tool {
  return {
    name: 'run_code',
    description: familiar ? `${description} Ready without a search:\n${familiar}` : description,
    inputSchema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
  };
}
