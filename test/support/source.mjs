import { join } from 'node:path';
import { runnerImport } from 'vite';
import { root } from './paths.mjs';

/** Imports a TypeScript file under src/, for scripts and benchmarks, which plain Node runs. */
export async function source(file) {
  return (await runnerImport(join(root, 'src', file), { configFile: false, logLevel: 'silent' })).module;
}
