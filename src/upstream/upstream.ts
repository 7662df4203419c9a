import type { Catalog } from '../catalog/catalog.ts';
import type { JsonObject } from '../catalog/json.ts';
import type { McptareError } from '../error.ts';
import type { Cancellation } from './protocol/cancellation.ts';
import type { Exchange } from './protocol/exchange.ts';
import type { Reply } from './protocol/rpc.ts';

/** One server behind the gateway. Making one starts nothing. */
export type Upstream = {
  /** Undefined until it is known. A change replaces the object, and is followed by `changed`. */
  readonly catalog: Catalog | undefined;
  /** Why it is down, if it is. The message follows the server's name: "exited with code 3". */
  readonly fault?: McptareError;
  /** Gets a catalog if it has none, and resolves when the first attempt is over. It never rejects. */
  prepare(): Promise<void>;
  /** Resolves to the server's answer, and rejects with an `McptareError` when there will be none. */
  request(method: string, params: JsonObject, exchange: Exchange): Promise<Reply>;
  close(): Promise<void>;
};

export type UpstreamEvents = {
  changed(): void;
  /** Something that the server said outside any call. */
  notification(method: string, params: JsonObject): void;
  /** Something that it asked outside any call. Undefined when there is nobody to ask. */
  question(method: string, params: JsonObject, withdrawal: Cancellation): Promise<Reply> | undefined;
  /** A redacted line for the operator. */
  report(line: string): void;
};
