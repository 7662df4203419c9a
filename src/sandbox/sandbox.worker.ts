import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import type { QuickJSOptions } from 'quickjs-wasi';
import type { FromWorker, ToWorker } from './messages.ts';
import type { ScriptLimits } from './script-limits.ts';
import { createScriptRun, type ScriptRun } from './script-run.ts';

// Node's types leave this global to the DOM's.
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<QuickJSOptions['wasm']> };

const port = parentPort!;
const wasm = await WebAssembly.compile(
  readFileSync(createRequire(import.meta.url).resolve('quickjs-wasi/quickjs.wasm')),
);
const freshRun = (): Promise<ScriptRun> => createScriptRun(wasm, workerData as ScriptLimits, post);

let next = freshRun();
let current: ScriptRun | undefined;

function post(message: FromWorker): void {
  port.postMessage(message);
  if (message.type !== 'end') return;
  current = undefined;
  // The next script's VM is made while the model is thinking.
  if (message.reusable) next = freshRun();
}

port.on('message', async (message: ToWorker) => {
  if (message.type === 'answer') return current?.answer(message.id, message.ok, message.text);
  current = await next;
  post({ type: 'started' });
  current.start(message.source);
});
