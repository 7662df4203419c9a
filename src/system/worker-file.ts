import { createRequire } from 'node:module';

/** The built file of `NAME.worker.ts`, which the bundler makes an entry point of its own. */
export function workerFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}.worker`);
}
