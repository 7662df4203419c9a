import { execFileSync } from 'node:child_process';

/** The command lines of the live processes that mention `marker`, such as a scratch folder. */
export function processesWith(marker) {
  const lines = execFileSync('ps', ['-axww', '-o', 'stat=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(marker) && !line.trim().startsWith('Z'));
}

/** For `expect.poll`, on a machine that may be very busy. */
export const patiently = { timeout: 60_000, interval: 25 };

/** A server's entry behind a shell, as behind `npx`, so that the server is a grandchild. */
export const behindShell = ({ command, args }) => ({
  command: 'sh',
  args: ['-c', '"$@"; true', 'sh', command, ...args],
});
