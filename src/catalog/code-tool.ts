import type { Tool } from './tool.ts';

/** Every word here is sent with every request, so each must change what the model does. */
export const runCodeTool: Tool = {
  name: 'run_code',
  description: [
    'Run the body of an async TypeScript function. Only its `return` value and console.log enter your context, so',
    'chain, loop and filter in one script and return just the answer. `await tools.server.tool(args)` gives parsed JSON',
    'or text, and throws on error; Promise.all runs calls in parallel. `await search(query)` gives signatures.',
    'No network, files or imports; nothing persists.',
  ].join(' '),
  inputSchema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
};
