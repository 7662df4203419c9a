// Writes schemas/ from the validators. `npm run schemas` runs it, and a test checks that the files are current.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { root } from '../test/support/paths.mjs';
import { source } from '../test/support/source.mjs';

const published = [
  ['config', "mcptare's config", 'config/config-schema.ts', 'configSchema'],
  ['project-config', "A project's .mcptare.json", 'config/config-schema.ts', 'projectConfigSchema'],
  ['experiment', 'An experiment', 'config/experiment-schema.ts', 'experimentSchema'],
];

/** The text of each schema, by its file. */
export async function schemaFiles() {
  const files = new Map();
  for (const [name, title, module, exported] of published) {
    const { $schema, ...schema } = z.toJSONSchema((await source(module))[exported], { io: 'input', target: 'draft-7' });
    files.set(join(root, `schemas/${name}.schema.json`), `${JSON.stringify({ $schema, title, ...schema }, null, 2)}\n`);
  }
  return files;
}

if (process.argv[1] === import.meta.filename) {
  mkdirSync(join(root, 'schemas'), { recursive: true });
  for (const [file, text] of await schemaFiles()) writeFileSync(file, text);
}
