import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const bin = join(root, 'bin/mcptare.js');

/** A path in the folder of outside data beside the checkout. */
export const shared = (...parts) => join(root, '../shared', ...parts);

/** A path in a package of test/peers. */
export const peer = (...parts) => join(root, 'test/peers/node_modules', ...parts);

export const claude = peer('@anthropic-ai/claude-code/bin/claude.exe');
