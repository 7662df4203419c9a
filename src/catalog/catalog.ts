import type { JsonObject } from './json.ts';
import type { Tool } from './tool.ts';

/** What one server offers. */
export type Catalog = {
  tools: Tool[];
  instructions?: string;
  capabilities: JsonObject;
  serverInfo?: { name: string; version?: string };
  protocolVersion?: string;
};
