import { join } from 'node:path';
import type { Host } from '../system/host.ts';

export const defaultDatabase = (host: Host): string => host.env.MCPTARE_DATABASE ?? join(host.dirs.state, 'gateway.db');
