// A server on the official SDK that speaks one era and uses all of it, with the names that the conformance suite calls.
// As a program: node protocol-server.mjs legacy|modern
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ProtocolError, Server } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const file = fileURLToPath(import.meta.url);

/** An entry for an `mcpServers` file. */
export const protocolServer = (era) => ({ command: 'node', args: [file, era] });

const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const image = { type: 'image', mimeType: 'image/png', data: png };
const words = (text) => ({ type: 'text', text });
const say = (value) => ({ content: [words(typeof value === 'string' ? value : JSON.stringify(value))] });
const embedded = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded.' } });
const user = (...contents) => ({ messages: contents.map((content) => ({ role: 'user', content })) });

const form = (properties) => ({
  method: 'elicitation/create',
  params: { message: 'Please answer.', requestedSchema: { type: 'object', properties } },
});
const nameForm = form({ name: { type: 'string' } });
const sampling = { method: 'sampling/createMessage', params: { ...user(words('Say something.')), maxTokens: 50 } };
const roots = { method: 'roots/list', params: {} };
const titled = [1, 2].map((n) => ({ const: `value${n}`, title: `Choice ${n}` }));
const defaultsForm = form({
  name: { type: 'string', default: 'John Doe' },
  age: { type: 'integer', default: 30 },
  score: { type: 'number', default: 95.5 },
  status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
  verified: { type: 'boolean', default: true },
});
const enumsForm = form({
  untitledSingle: { type: 'string', enum: ['option1', 'option2'] },
  titledSingle: { type: 'string', oneOf: titled },
  legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
  untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2'] } },
  titledMulti: { type: 'array', items: { anyOf: titled } },
});

const richSchema = JSON.parse(`{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "$defs": { "address": { "$anchor": "addressDef", "type": "object" } },
  "properties": { "address": { "$ref": "#/$defs/address" }, "phone": { "type": "string" }, "email": { "type": "string" } },
  "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
  "if": { "required": ["address"] }, "then": { "required": ["phone"] }, "else": { "required": ["email"] },
  "additionalProperties": false
}`);

const state = { seal: randomUUID(), tools: [], prompts: [], cancelled: 0, hanging: 0 };
const required = (inputRequests, requestState) => ({ resultType: 'input_required', inputRequests, requestState });

/** `notifier` reaches a modern HTTP server's listeners; elsewhere the server itself does. */
export function createProtocolServer(era, notifier) {
  const changing = { listChanged: true };
  const capabilities = {
    tools: changing,
    prompts: changing,
    resources: { ...changing, subscribe: true },
    logging: {},
    completions: {},
  };
  const server = new Server(
    { name: `${era}-upstream`, version: '1' },
    { capabilities, instructions: `Speaks ${era}.` },
  );
  const notify = notifier?.() ?? {
    toolsChanged: () => server.sendToolListChanged(),
    promptsChanged: () => server.sendPromptListChanged(),
    resourceUpdated: (uri) => server.sendResourceUpdated({ uri }),
  };
  const subscribed = new Set();

  /** A handler that puts questions in this era's way, and returns what `finish` makes of the answers. */
  const asking =
    (questions, finish = say, requestState = undefined) =>
    async ({ mcpReq }) => {
      const answers = { ...mcpReq.inputResponses };
      if (era === 'legacy') for (const [key, one] of Object.entries(questions)) answers[key] = await mcpReq.send(one);
      if (Object.keys(questions).some((key) => !answers[key])) return required(questions, requestState);
      if (era === 'modern' && mcpReq.requestState() !== requestState) throw new ProtocolError(-32602, 'Altered state');
      return finish(answers);
    };
  const inSteps = (step) => async (context) => {
    for (const progress of [0, 50, 100]) await step(context.mcpReq, progress).then(() => sleep(20));
    return say('done');
  };
  const logging = inSteps((request, progress) => request.log('info', `at ${progress}`));
  const tools = {
    test_simple_text: () => say('This is a simple text response for testing.'),
    test_image_content: () => ({ content: [image] }),
    test_audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRgAAAABXQVZF' }] }),
    test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
    test_multiple_content_types: () => ({ content: [words('Mixed:'), image, embedded('test://mixed')] }),
    test_error_handling: () => ({ ...say('This tool always fails.'), isError: true }),
    test_tool_with_progress: inSteps(async ({ _meta, notify }, progress) => {
      const params = { progressToken: _meta?.progressToken, progress, total: 100 };
      if (params.progressToken !== undefined) await notify({ method: 'notifications/progress', params });
    }),
    test_tool_with_logging: logging,
    test_logging_tool: logging,
    test_sampling: asking({ sampling }),
    test_elicitation: asking({ form: nameForm }),
    test_roots: asking({ roots }),
    test_elicitation_sep1034_defaults: asking({ form: defaultsForm }),
    test_elicitation_sep1330_enums: asking({ form: enumsForm }),
    test_missing_capability: asking({ sampling }),
    test_streaming_elicitation: asking({ form: nameForm }),
    test_input_required_result_elicitation: asking({ user_name: nameForm }),
    test_input_required_result_sampling: asking({ capital_question: sampling }),
    test_input_required_result_list_roots: asking({ client_roots: roots }),
    test_input_required_result_request_state: asking({ confirm: nameForm }, () => say('state-ok'), state.seal),
    test_input_required_result_tampered_state: asking({ confirm: nameForm }, say, state.seal),
    test_input_required_result_multiple_inputs: asking(
      { user_name: nameForm, greeting: sampling, client_roots: roots },
      say,
      state.seal,
    ),
    test_input_required_result_multi_round: (context) =>
      context.mcpReq.requestState() === 'second'
        ? asking({ step2: nameForm }, say, 'second')(context)
        : asking({ step1: nameForm }, () => asking({ step2: nameForm }, say, 'second')(context), 'first')(context),
    test_input_required_result_capabilities: (context) => {
      const declared = context.mcpReq.envelope['io.modelcontextprotocol/clientCapabilities'];
      return asking({ ...(declared.sampling && { sampling }), ...(declared.elicitation && { nameForm }) })(context);
    },
    async test_trigger_tool_change() {
      state.tools.push(`added_${state.tools.length}`);
      await notify.toolsChanged();
      return say('changed');
    },
    async test_trigger_prompt_change() {
      state.prompts.push(`added_${state.prompts.length}`);
      await notify.promptsChanged();
      return say('changed');
    },
    async touch({ uri }) {
      if (era === 'modern' || subscribed.has(uri)) await notify.resourceUpdated(uri);
      return say('touched');
    },
    structured: () => ({ ...say('see structured'), structuredContent: { n: 1 }, _meta: { 'test/kept': true } }),
    json_schema_2020_12_tool: () => say('ok'),
    regional: ({ region }) => say(`in ${region}`),
    hang({ mcpReq }) {
      state.hanging++;
      return new Promise((done) => mcpReq.signal.addEventListener('abort', () => done(say(++state.cancelled))));
    },
    counts: () => say({ hanging: state.hanging, cancelled: state.cancelled }),
  };
  const prompts = {
    test_simple_prompt: () => user(words('This is a simple prompt for testing.')),
    test_prompt_with_arguments: ({ arg1, arg2 }) =>
      user(words(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)),
    test_prompt_with_embedded_resource: ({ resourceUri }) => user(embedded(resourceUri), words('Read it.')),
    test_prompt_with_image: () => user(image, words('Look at it.')),
    test_input_required_result_prompt: asking({ user_context: nameForm }, () => user(words('Answered.'))),
  };
  const resources = {
    'test://static-text': { mimeType: 'text/plain', text: `Static text of the ${era} upstream.` },
    'test://static-binary': { mimeType: 'image/png', blob: png },
    'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
  };

  const described = (name) => ({ name, description: `About ${name}` });
  const inputSchema = (name) => ({
    type: 'object',
    ...(name === 'regional' && { properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } }),
    ...(name === 'json_schema_2020_12_tool' && richSchema),
  });
  const run = (handlers) => (request, context) =>
    handlers[request.params.name]({ ...request.params.arguments, ...context });
  const subscription = (change) => (request) => {
    subscribed[change](request.params.uri);
    return {};
  };
  const handlers = {
    'tools/list': ({ params }) => {
      const all = [...Object.keys(tools), ...state.tools].map((name) => ({
        ...described(name),
        inputSchema: inputSchema(name),
      }));
      return params?.cursor ? { tools: all.slice(10) } : { tools: all.slice(0, 10), nextCursor: 'rest' };
    },
    'tools/call': run(tools),
    'prompts/list': () => ({ prompts: [...Object.keys(prompts), ...state.prompts].map(described) }),
    'prompts/get': run(prompts),
    'resources/list': () => ({ resources: Object.keys(resources).map((uri) => ({ uri, ...described(uri) })) }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', ...described('template') }],
    }),
    'resources/read': ({ params: { uri } }) => {
      const id = /^test:\/\/template\/(.+)\/data$/.exec(uri)?.[1];
      if (!id && !resources[uri]) throw new ProtocolError(-32602, 'Resource not found', { uri });
      return { contents: [{ uri, ...(resources[uri] ?? { mimeType: 'text/plain', text: `Data for ID: ${id}` }) }] };
    },
    'completion/complete': ({ params }) => ({ completion: { values: [params.ref.name ?? params.ref.uri] } }),
    'resources/subscribe': subscription('add'),
    'resources/unsubscribe': subscription('delete'),
  };
  for (const [method, handler] of Object.entries(handlers)) server.setRequestHandler(method, handler);
  return server;
}

if (process.argv[1] === file) {
  if (process.argv[2] === 'modern') serveStdio(() => createProtocolServer('modern'), { legacy: 'reject' });
  else await createProtocolServer('legacy').connect(new StdioServerTransport());
}
