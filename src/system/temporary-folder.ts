import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// No handler of ours runs after SIGKILL, but this process's input closes. It removes the folder at once, and again
// when the programs that wrote to it have been ended too.
const janitorScript = `
const remove = () => fs.rm(process.argv[1], { recursive: true, force: true }, () => {});
process.stdin.resume().on('close', () => [0, 2000].forEach((ms) => setTimeout(remove, ms)));`;

/** Gives `work` a folder that only the user can read, and that is removed however mcptare ends. */
export async function withTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'mcptare-'));
  const janitor = spawn(process.execPath, ['-e', janitorScript, folder], {
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
  }).on('error', () => {});
  try {
    return await work(folder);
  } finally {
    janitor.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
