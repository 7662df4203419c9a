import type { Tool } from './tool.ts';

/** A server's own tool, with the name that it is offered under. */
export type NamedTool = { name: string; server: string; tool: Tool };
