import { boundedFetch } from '../bounded-fetch.ts';

/** For an authorization server, which must answer sooner than other processes give up on the lock. */
export function timedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  return boundedFetch(url, { ...init, signal: AbortSignal.timeout(20_000) });
}
