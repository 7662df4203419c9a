/** Lines of a transcript, with their members in the order that Claude Code 2.1.358 writes them. */
export function transcript({
  cwd = '/work/shop',
  start = Date.now() - 36e5,
  model = 'claude-opus-5-6',
  sidechain = false,
} = {}) {
  let time = start;
  const line = (fields) => ({
    parentUuid: null,
    isSidechain: sidechain,
    ...fields,
    uuid: `u${time}`,
    timestamp: new Date((time += 1000)).toISOString(),
    cwd,
    version: '2.1.358',
  });
  return {
    line,
    prompt: (content) => line({ type: 'user', message: { role: 'user', content } }),
    /** One line of a response. `usage` is `{ input, output, write, read }`, and `block` a `call` or a text. */
    response: (
      id,
      { input = 0, output = 0, write = 0, read = 0 } = {},
      block: object = { type: 'text', text: 'ok' },
      more = {},
    ) =>
      line({
        message: {
          id,
          type: 'message',
          role: 'assistant',
          model,
          content: [block],
          stop_reason: null,
          usage: {
            input_tokens: input,
            cache_creation_input_tokens: write,
            cache_read_input_tokens: read,
            output_tokens: output,
          },
        },
        requestId: `req_${id}`,
        type: 'assistant',
        ...more,
      }),
    result: (id, content, more = {}) =>
      line({
        type: 'user',
        message: { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content, ...more }] },
      }),
    attachment: (attachment) => line({ attachment, type: 'attachment' }),
    /** The tools that a request sent in full. */
    shape: (...names) => ({
      type: 'api-request-shape',
      shape: {
        system: [],
        tools: names.map((name) => ({ name, description: 'A tool.', input_schema: { type: 'object' } })),
      },
    }),
  };
}

export const call = (id, name, input = {}) => ({ type: 'tool_use', id, name, input });

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Where Claude Code keeps a session of that folder, for a scratch home's `write`. */
export const transcriptPath = (cwd, session = 's1') =>
  `~/.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${session}.jsonl`;
