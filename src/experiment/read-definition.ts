import { basename } from 'node:path';
import { parseDocument } from 'yaml';
import { objectOf } from '../catalog/json.ts';
import { experimentSchema, type Definition } from '../config/experiment-schema.ts';
import { McptareError } from '../error.ts';
import { parseJson } from '../system/parse-json.ts';
import { validate } from '../system/validate.ts';

/** The published study. It is also what `experiment init` writes, so the comments teach the format. */
export const studyYaml = `version: 1
name: Tool Search
repetitions: 3

# The others are compared with the first. An arm is your own setup with any of these above it:
#   env, settings, model, servers, profile, alwaysLoad, gateway
arms:
  - { name: default, env: { ENABLE_TOOL_SEARCH: '' } } # empty unsets a variable
  - { name: 'true', env: { ENABLE_TOOL_SEARCH: 'true' } }
  - { name: 'false', env: { ENABLE_TOOL_SEARCH: 'false' } }
  - { name: auto, env: { ENABLE_TOOL_SEARCH: auto } }
  - { name: no-servers, env: { ENABLE_TOOL_SEARCH: '' }, servers: [] }
  - { name: no-servers-false, env: { ENABLE_TOOL_SEARCH: 'false' }, servers: [] }
  # - { name: sonnet, model: sonnet }
  # - { name: trimmed, settings: { permissions: { deny: [Workflow] } } }
  # - { name: gateway, gateway: { mode: search, code: true } }

tasks:
  - note # a ready task: create a note with a memory server of its own
  # - name: open issues
  #   prompt: How many issues are open in acme/shop?
  #   steps: # what the scripted model calls offline, and what the stand-in answers
  #     - tool: github__list_issues
  #       input: { owner: acme, repo: shop }
  #       result: { totalCount: 12 }
  #   check: { contains: totalCount } # judged on the tool's result
`;

export function parseDefinition(text: string, file: string): Definition {
  const value = /\.jsonc?$/i.test(file) ? parseJson(text, file, { lenient: true }) : parseYaml(text, file);
  if (objectOf(value).kind === 'experiment') {
    throw new McptareError('invalid-experiment', `${file} holds the results of an experiment, not its definition`, {
      hint: `Run \`mcptare experiment show ${file}\` to see them.`,
    });
  }
  return { name: basename(file).slice(0, 80), ...validate(experimentSchema, value, file) };
}

function parseYaml(text: string, file: string): unknown {
  // The library's own messages quote the text, which can hold a secret.
  const fail = (where: string, fault: string, hint: string): never => {
    throw new McptareError('invalid-yaml', `${file}${where} is not valid YAML: ${fault}`, { hint });
  };
  if (text.includes('\0')) fail('', 'it is not saved as UTF-8', 'Save it as UTF-8.');
  const document = parseDocument(text, { merge: true });
  for (const { code, linePos } of document.errors) {
    const { line, col } = linePos?.[0] ?? { line: 1, col: 1 };
    const hint = 'Check the indentation, and put quotes around text that holds ": ".';
    fail(`:${line}:${col}`, code.toLowerCase().replaceAll('_', ' '), hint);
  }
  try {
    // An alias can make a cycle, which only JSON refuses.
    return JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch {
    const fault = 'an alias has no anchor, holds itself, or repeats too much';
    return fail('', fault, 'Put quotes around text that starts with *.');
  }
}
