import type { JsonObject } from '../../catalog/json.ts';
import type { Cancellation } from '../../upstream/protocol/cancellation.ts';
import { relayedCapabilities } from '../../upstream/protocol/capabilities.ts';
import { handlePrefix } from '../../upstream/protocol/exchange.ts';
import { maxCallsInFlight } from '../../upstream/protocol/limits.ts';
import { logLevels, metaKeys } from '../../upstream/protocol/revisions.ts';
import { failure, isRequestId, metaOf, type Message, type Reply, type RequestId } from '../../upstream/protocol/rpc.ts';
import type { Caller } from '../caller.ts';
import type { Approvals } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import { answer } from '../methods/answer.ts';
import { RequestContext } from '../request-context.ts';
import type { Channel } from './channel.ts';
import { withHeaderCheck } from './header-check.ts';
import { LegacyClient } from './legacy-client.ts';
import { ModernExchange, type Leg } from './modern-exchange.ts';
import { envelopeFault, listenOver, modernMethods } from './modern-methods.ts';
import { forLegacyClient, forModernClient, forUpstream } from './translate.ts';

type Request = { id: RequestId; method: string; params: JsonObject; caller: Caller; channel: Channel };

type Running = { cancellation: Cancellation; channel: Channel; holdsDrain: boolean };

/** How a session reaches its client outside any request, and is told that the gateway has ended it. */
export type Outlet = { send: Channel['send']; ended(): void };

/** One connection of one client, in either era. Without an outlet it is a single modern request over HTTP. */
export class Session {
  readonly #gateway: Gateway;
  readonly #outlet: Outlet | undefined;
  readonly #approvals: Approvals | undefined;
  readonly #running = new Map<unknown, Running>();
  #legacy: LegacyClient | undefined;

  constructor(gateway: Gateway, outlet?: Outlet) {
    this.#gateway = gateway;
    this.#outlet = outlet;
    this.#approvals = outlet && new Map();
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  /** `channel` is used only if the message is a request. */
  receive(message: Message, caller: Caller, channel: Channel): void {
    const { id, method } = message;
    const params = message.params ?? {};
    if (method === 'notifications/cancelled') return this.#cancel(params.requestId);
    if (method === undefined || !isRequestId(id)) return this.#legacy?.hear(message);
    const request = { id, method, params, caller, channel };
    if (this.#running.has(id)) return answerAtOnce(request, failure('invalidRequest', 'That id is in use.'), 400);
    if (this.#running.size >= maxCallsInFlight)
      return answerAtOnce(request, failure('internal', `This client has ${maxCallsInFlight} requests in flight.`), 429);
    if (!this.#outlet || method === 'server/discover' || metaKeys.version in metaOf(params)) this.#serveModern(request);
    else this.#serveLegacy(request, this.#outlet);
  }

  close(): void {
    for (const id of this.#running.keys()) this.#cancel(id);
    this.#legacy?.close();
  }

  #serveLegacy(request: Request, outlet: Outlet): void {
    const { method, params, caller, channel } = request;
    const gateway = this.#gateway;
    if (method === 'ping') return answerAtOnce(request, { result: {} });
    if (method === 'initialize') {
      gateway.meet(params.clientInfo);
      this.#legacy?.close();
      this.#legacy = undefined;
    }
    const client = (this.#legacy ??= new LegacyClient(gateway, caller, params.capabilities, outlet.send, outlet.ended));
    if (client.listener && client.listener.grant !== caller.grant) {
      client.listener.grant = caller.grant;
      client.listener.announceChanges();
    }
    const handle = client.methodOf(method);
    if (!handle) return answerAtOnce(request, failure('methodNotFound', 'Method not found'));
    const exchange = client.exchangeOver(channel);
    const finish = this.#begin(request, exchange.cancellation);
    const context = new RequestContext(gateway, client.tenant, caller, exchange, this.#approvals);
    void answer(context, handle, forUpstream(params)).then((reply) => finish(forLegacyClient(reply)));
  }

  #serveModern(request: Request): void {
    const { id, method, params, caller, channel } = request;
    const gateway = this.#gateway;
    const meta = metaOf(params);
    const fault = envelopeFault(meta);
    if (fault) return answerAtOnce(request, fault, 400);
    const handle = method === 'subscriptions/listen' ? listenOver(channel, id) : modernMethods.get(method);
    if (!handle) return answerAtOnce(request, failure('methodNotFound', 'Method not found'), 404);
    gateway.meet(meta[metaKeys.clientInfo]);
    const capabilities = relayedCapabilities(meta[metaKeys.capabilities]);
    const logLevel = logLevels.find((level) => level === meta[metaKeys.logLevel]);
    const leg: Leg = {
      channel,
      logLevel,
      progressToken: meta.progressToken,
      finish: (reply) => finish(forModernClient(method, reply)),
    };
    const name = params.name ?? params.uri;
    const { requestState } = params;
    const isRetry = typeof requestState === 'string' && requestState.startsWith(handlePrefix);
    const exchange = isRetry
      ? gateway.parked.find(caller.id, requestState)
      : new ModernExchange(caller.id, capabilities, [method, name], gateway.parked, leg);
    if (!exchange || exchange.subject[0] !== method || exchange.subject[1] !== name)
      return answerAtOnce(request, failure('invalidParams', 'The requestState is not valid, or has expired.'));
    const finish = this.#begin(request, exchange.cancellation);
    channel.onAbort = () => this.#cancel(id);
    if (isRetry) return gateway.parked.take(caller.id, requestState)!.resume(leg, params.inputResponses);
    const tenant = gateway.tenantOf(caller.id, 'modern', capabilities);
    if (method === 'server/discover') tenant.conversations.begin(meta[metaKeys.clientInfo]);
    const approvals = this.#approvals ?? tenant.conversations.approvalsOf(meta[metaKeys.clientInfo]);
    const context = new RequestContext(gateway, tenant, caller, exchange, approvals);
    const checked = method === 'tools/call' && channel.headers ? withHeaderCheck(handle, channel.headers) : handle;
    void answer(context, checked, forUpstream(params)).then((reply) => exchange.finish(reply));
  }

  /** Gives the function that answers the request, unless it has been cancelled by then. */
  #begin({ id, method, channel }: Request, cancellation: Cancellation): (reply: Reply) => void {
    const running = { cancellation, channel, holdsDrain: method !== 'subscriptions/listen' };
    this.#running.set(id, running);
    if (running.holdsDrain) this.#gateway.running++;
    return (reply) => {
      if (this.#running.get(id) === running) this.#take(id)!.channel.end({ jsonrpc: '2.0', id, ...reply });
    };
  }

  #take(id: unknown): Running | undefined {
    const running = this.#running.get(id);
    this.#running.delete(id);
    if (running?.holdsDrain) this.#gateway.running--;
    return running;
  }

  #cancel(id: unknown): void {
    const running = this.#take(id);
    running?.cancellation.cancel();
    running?.channel.end();
  }
}

function answerAtOnce({ id, channel }: Request, reply: Reply, status?: number): void {
  channel.end({ jsonrpc: '2.0', id, ...reply }, status);
}
