import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { bin, claude, shared } from './paths.mjs';

/** Node's arguments to start mcptare. Its heap is capped in tests, so that each limit is met within that memory. */
export const launch = (args, heapMb = 512) => [
  ...(process.env.VITEST ? [`--max-old-space-size=${heapMb}`] : []),
  bin,
  ...args,
];

/**
 * A throwaway home and project with an environment built from nothing, in which the only `claude` is the one from
 * test/peers. Tests take it from `scratch()` in ./test-scratch.ts; benchmarks call `remove` themselves.
 */
export function createScratch({ prefix = 'mcptare-' } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  const [home, project, tools, tmp] = ['home', 'ws/proj', 'bin', 'tmp'].map((folder) => join(root, folder));
  for (const folder of [home, project, tools, tmp]) mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(tools, 'node'));
  symlinkSync(claude, join(tools, 'claude'));
  const vocabulary = shared('data/tokens/vocabulary');
  const env = {
    HOME: home,
    PATH: `${tools}:/usr/bin:/bin`,
    TMPDIR: tmp,
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    MCPTARE_OFFLINE: '1',
    ...(existsSync(vocabulary) && { MCPTARE_VOCABULARY: vocabulary }),
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  /** `~/x` is in the home, and any other relative path in the project. */
  const path = (file) => (file.startsWith('~/') ? join(home, file.slice(2)) : resolve(project, file));
  const start = (command, args, options = {}) =>
    spawn(command, args, { cwd: project, ...options, env: { ...env, ...options.env } });
  const exec = (command, args, { input = '', ...options } = {}) => finished(start(command, args, options), input);
  const run = (args, options) => exec(process.execPath, launch(args, options?.heapMb), options);
  const dirs = {
    config: path('~/.config/mcptare'),
    cache: path('~/.cache/mcptare'),
    state: path('~/.local/share/mcptare'),
  };
  return {
    root,
    home,
    project,
    env,
    path,
    host: { home, cwd: project, env, platform: process.platform, dirs, managedDir: join(root, 'managed') },
    /** Writes text, bytes, or any other value as JSON, and returns the full path. */
    write(file, content) {
      mkdirSync(dirname(path(file)), { recursive: true });
      const raw = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(path(file), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
      return path(file);
    },
    read: (file) => readFileSync(path(file), 'utf8'),
    start,
    exec,
    /** Runs mcptare to its end: `{ code, signal, stdout, stderr }`. */
    run,
    /** Runs mcptare with `--json`, and fails unless it exits with 0. */
    async json(args, options) {
      const { code, stdout, stderr } = await run([...args, '--json'], options);
      if (code !== 0) throw new Error(`mcptare ${args.join(' ')} exited with ${code}: ${stderr}`);
      return JSON.parse(stdout);
    },
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  };
}

function finished(child, input) {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name]?.setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin?.on('error', () => {}).end(input);
  return new Promise((done, fail) =>
    child.on('error', fail).on('close', (code, signal) => done({ code, signal, ...output })),
  );
}
