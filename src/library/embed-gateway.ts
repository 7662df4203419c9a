import * as z from 'zod';
import type { JsonObject } from '../catalog/json.ts';
import type { Tool } from '../catalog/tool.ts';
import { currentHost } from '../cli/current-host.ts';
import { openGateway } from '../cli/gateway-options.ts';
import { gatewaySchema } from '../config/gateway-schema.ts';
import { McptareError } from '../error.ts';
import { localCaller } from '../gateway/caller.ts';
import { answer, type Method } from '../gateway/methods/answer.ts';
import { callAnyTool, listTools } from '../gateway/methods/tools.ts';
import { lastAnswersMs, serveStdio } from '../gateway/serve-stdio.ts';
import type { Gateway, GatewayOptions, ToolResult } from './gateway.ts';

/** Strict, because a misspelt `deny` would deny nothing. */
const optionsSchema = gatewaySchema
  .pick({ mode: true, code: true, compact: true, allow: true, deny: true, approve: true, pin: true, readOnly: true })
  .extend({ servers: z.string().optional(), profile: z.string().optional() });

export async function embedGateway({ log, ...options }: GatewayOptions): Promise<Gateway> {
  const { data: flags, error } = optionsSchema.safeParse(options);
  if (error) throw new McptareError('invalid-option', `The gateway's options are wrong:\n${z.prettifyError(error)}`);
  const gateway = await openGateway(currentHost(), flags, { isPersonal: true, report: log });
  let closing: Promise<void> | undefined;

  async function ask(method: Method, params: JsonObject): Promise<JsonObject> {
    if (closing) throw new McptareError('closed', 'The gateway is closed', { hint: 'Create another.' });
    const reply = await answer(await gateway.contextFor(localCaller), method, params);
    if (reply.error) throw new McptareError('request-failed', reply.error.message, { cause: reply.error });
    return reply.result;
  }

  return {
    // A copy, because the checks read the same definitions.
    listTools: async () => structuredClone((await ask(listTools, {})).tools) as Tool[],
    callTool: async (name, args) => (await ask(callAnyTool, { name, arguments: args })) as ToolResult,
    serveStdio: () => serveStdio(gateway, process.stdin, process.stdout).then(() => gateway.drain(lastAnswersMs)),
    close: () => (closing ??= gateway.close()),
  };
}
