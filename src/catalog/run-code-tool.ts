import type { Tool } from './tool.ts';

export const runCodeTool: Tool = {
  name: 'run_code',
  description:
    'Run the body of an async TypeScript function. Call tools as `await tools.server.tool(args)`, and `return` only what you need.',
  inputSchema: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
};
