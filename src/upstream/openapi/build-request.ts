import { isJsonObject, type JsonObject } from '../../catalog/json.ts';
import { McptareError } from '../../error.ts';
import { quoteLongIntegers, writeExact } from '../protocol/exact-json.ts';
import { isFormType, isJsonType, isMultipartType } from './media-types.ts';
import type { Operation, Parameter } from './operation.ts';

export type HttpRequest = { url: URL; method: string; headers: Headers; body?: RequestInit['body'] };

type Pair = [name: string, value: string];

const separators = new Map([
  ['spaceDelimited', ' '],
  ['pipeDelimited', '|'],
]);

/** The request for one call, without credentials. No argument can move it to another origin or operation. */
export function buildRequest(operation: Operation, base: URL, given: JsonObject): HttpRequest {
  const { method, parameters, body, headersKey, accept } = operation;
  const args = new Map(Object.entries(JSON.parse(quoteLongIntegers(writeExact(given))) as JsonObject));
  const known = new Set([...parameters.map(({ key }) => key), body?.key, headersKey]);
  const unknown = [...args.keys()].filter((key) => !known.has(key));
  if (unknown.length > 0) throw refusal(`it has no argument ${unknown.join(', ')}`);
  const inPlace = (place: Parameter['in']): Parameter[] =>
    parameters.filter((parameter) => parameter.in === place && args.get(parameter.key) != null);
  const pairsIn = (place: Parameter['in']): Pair[] => inPlace(place).flatMap((one) => pairsOf(one, args.get(one.key)));

  const url = new URL(base);
  url.pathname = base.pathname.replace(/\/$/, '') + filledPath(operation, args);
  const fixed = new URLSearchParams(/\?([^#]*)/.exec(operation.path)?.[1]);
  const query = [...fixed, ...pairsIn('query')].filter(([name]) => !base.searchParams.has(name));
  url.search = [base.search.slice(1), ...query.map(encodedPair)].filter(Boolean).join('&');

  const headers = new Headers(accept ? { accept: `${accept}, */*;q=0.1` } : {});
  for (const parameter of inPlace('header')) headers.set(parameter.name, joined(parameter, args.get(parameter.key)));
  if (inPlace('cookie').length > 0) headers.set('cookie', pairsIn('cookie').map(encodedPair).join('; '));
  const request = { url, method, headers };
  const fields = pairsIn('formData');
  if (fields.length > 0)
    return {
      ...request,
      body: operation.binary.length > 0 ? multipart(fields, operation) : new URLSearchParams(fields),
    };
  if (!body || args.get(body.key) === undefined) return request;
  const content = args.get(body.key);
  if (isMultipartType(body.mediaType)) return { ...request, body: multipart(partsOf(content), operation) };
  headers.set('content-type', body.mediaType);
  if (isJsonType(body.mediaType)) return { ...request, body: writeExact(given[body.key]) };
  if (operation.binary.includes('')) return { ...request, body: Buffer.from(textOf(content), 'base64') };
  const isForm = isFormType(body.mediaType) && isJsonObject(content);
  return { ...request, body: isForm ? formFields(content).map(encodedPair).join('&') : textOf(content) };
}

function refusal(reason: string): McptareError {
  return new McptareError('invalid-arguments', `The request was not sent: ${reason}.`);
}

function filledPath({ path, parameters }: Operation, args: Map<string, unknown>): string {
  const filled = path.replace(/[?#].*/s, '').replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const parameter = parameters.find((one) => one.in === 'path' && one.name === name)!;
    const text = joined(parameter, args.get(parameter.key) ?? '', encodeURIComponent);
    if (text === '') throw refusal(`${parameter.key} is required`);
    return parameter.style === 'label' ? `.${text}` : parameter.style === 'matrix' ? `;${name}=${text}` : text;
  });
  // Some servers decode a slash before they resolve dots.
  if (/(\/|%2f|%5c)\.\.?(\/|%2f|%5c|$)/i.test(filled))
    throw refusal('a path argument may not hold "." or ".." as a segment');
  return filled;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A value as one text: `a,b` for a list, and `k,v` or `k=v` for an object. */
function joined({ style, explode }: Parameter, value: unknown, encode = (text: string) => text): string {
  const one = (item: unknown): string => encode(textOf(item));
  if (style === 'json') return encode(JSON.stringify(value));
  const items = isJsonObject(value)
    ? Object.entries(value).map((entry) => entry.map(one).join(explode ? '=' : ','))
    : [value].flat().map(one);
  return items.join(separators.get(style) ?? ',');
}

function pairsOf(parameter: Parameter, value: unknown): Pair[] {
  const { name, style, explode } = parameter;
  if (style === 'deepObject') return formFields({ [name]: value });
  if (!explode) return [[name, joined(parameter, value)]];
  return formFields(isJsonObject(value) ? value : { [name]: value });
}

/** Lists of plain values repeat their name, and nested values are written `a[b]`. */
function formFields(object: JsonObject, prefix = ''): Pair[] {
  return Object.entries(object).flatMap(([key, value]): Pair[] => {
    const name = prefix ? `${prefix}[${key}]` : key;
    if (value === null) return [];
    if (typeof value !== 'object') return [[name, textOf(value)]];
    const isFlatList = !prefix && Array.isArray(value) && value.every((item) => typeof item !== 'object');
    return isFlatList ? value.map((item) => [name, textOf(item)]) : formFields({ ...value }, name);
  });
}

function encodedPair(pair: Pair): string {
  return pair.map(encodeURIComponent).join('=');
}

function partsOf(content: unknown): Pair[] {
  if (!isJsonObject(content)) throw refusal('the body must be an object');
  return Object.entries(content).flatMap(([name, value]) =>
    [value ?? []].flat().map((item): Pair => [name, textOf(item)]),
  );
}

function multipart(fields: Pair[], { binary }: Operation): FormData {
  const form = new FormData();
  for (const [name, value] of fields)
    form.append(name, binary.includes(name) ? new Blob([Buffer.from(value, 'base64')]) : value);
  return form;
}
