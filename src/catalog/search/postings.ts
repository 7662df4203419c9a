import { propertiesOf } from '../json-schema.ts';
import { isJsonObject } from '../json.ts';
import type { NamedTool } from '../named-tool.ts';
import { termsOf, wordsOf } from './terms.ts';

/** The tools that hold one term. The three lists run in step. */
export type Posting = {
  tools: number[];
  /** How much the tool is about the term, from 0 to 1. */
  strengths: number[];
  /** How much of the tool's name the term is, from 0 to 1. */
  nameShares: number[];
  rarity: number;
};

/** BM25F's weight for each field, and how far a long text dilutes its words (its `b`). */
const fields = {
  name: { weight: 4, dilution: 0.5 },
  server: { weight: 4, dilution: 0 },
  title: { weight: 1, dilution: 0.5 },
  firstSentence: { weight: 1, dilution: 0.3 },
  description: { weight: 1, dilution: 0.6 },
  parameterNames: { weight: 0.8, dilution: 0.75 },
  parameterNotes: { weight: 0.3, dilution: 0.75 },
};
type Field = keyof typeof fields;
const fieldNames = Object.keys(fields) as Field[];

const saturation = 1.4;
const maxFieldLength = 8000;
const maxSchemaDepth = 4;

/** A BM25F index, with all that does not depend on the query worked out in advance. */
export function buildPostings(entries: readonly NamedTool[]): Map<string, Posting> {
  const postings = new Map<string, Posting>();
  const split = splitter(postings);
  const documents = entries.map((entry) => {
    const texts = textsOf(entry);
    return Object.fromEntries(fieldNames.map((field) => [field, split(texts[field])])) as Record<Field, Posting[]>;
  });
  const usualLengths = fieldNames.map((field) => meanLength(documents.map((document) => document[field])));
  documents.forEach((document, tool) => {
    fieldNames.forEach((field, position) => {
      const { weight, dilution } = fields[field];
      const step = weight / (1 - dilution + (dilution * document[field].length) / usualLengths[position]!);
      for (const posting of document[field]) addUse(posting, tool, step);
    });
    // Many servers start every name with their own, which says nothing about the tool.
    const ownName = new Set(document.name.filter((posting) => !document.server.includes(posting)));
    for (const posting of ownName) posting.nameShares[posting.tools.length - 1] = 1 / ownName.size;
  });
  for (const posting of postings.values()) settle(posting, entries.length);
  return postings;
}

/** Turns text into postings. A server repeats its words and its parameters' notes, so each is split once. */
function splitter(postings: Map<string, Posting>): (texts: string[]) => Posting[] {
  const postingOf = remembering(postings, () => ({ tools: [], strengths: [], nameShares: [], rarity: 0 }));
  const splitWord = remembering(new Map<string, Posting[]>(), (word) => termsOf(word).map(postingOf));
  const splitText = remembering(new Map<string, Posting[]>(), (text) =>
    joinLists(wordsOf(text.slice(0, maxFieldLength)).map(splitWord)),
  );
  return (texts) => joinLists(texts.map(splitText));
}

function remembering<Value>(known: Map<string, Value>, make: (key: string) => Value): (key: string) => Value {
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = make(key)));
    return value;
  };
}

/** `flat()`, which is several times slower. */
function joinLists(lists: Posting[][]): Posting[] {
  const joined: Posting[] = [];
  for (const list of lists) for (const posting of list) joined.push(posting);
  return joined;
}

function meanLength(lists: Posting[][]): number {
  const filled = lists.filter((list) => list.length > 0);
  return filled.reduce((sum, list) => sum + list.length, 0) / filled.length;
}

function addUse(posting: Posting, tool: number, step: number): void {
  if (posting.tools[posting.tools.length - 1] !== tool) {
    posting.tools.push(tool);
    posting.strengths.push(0);
    posting.nameShares.push(0);
  }
  posting.strengths[posting.tools.length - 1]! += step;
}

function settle(posting: Posting, toolCount: number): void {
  // A passing mention in a parameter's note makes a word only a little more common.
  const holders = posting.strengths.reduce((sum, uses) => sum + Math.min(1, uses), 0);
  posting.rarity = Math.log(1 + (toolCount - holders + 0.5) / (holders + 0.5));
  posting.strengths = posting.strengths.map((uses) => uses / (uses + saturation));
}

function textsOf({ server, tool }: NamedTool): Record<Field, string[]> {
  const description = strings([tool.description]);
  const parameters = { parameterNames: [], parameterNotes: [] };
  collectParameters(tool.inputSchema, parameters, 0);
  return {
    // As a word of prose, "me" is not indexed.
    name: [tool.name.replace(/(?<![a-z])me$/i, 'myself')],
    server: [server],
    title: strings([tool.title ?? tool.annotations?.title]),
    firstSentence: description.flatMap((text) => text.trim().split(/\.\s|\n|。/, 1)),
    description,
    ...parameters,
  };
}

function collectParameters(
  schema: unknown,
  into: { parameterNames: string[]; parameterNotes: string[] },
  depth: number,
): void {
  if (!isJsonObject(schema) || depth > maxSchemaDepth) return;
  const properties = propertiesOf(schema);
  if (typeof schema.description === 'string') into.parameterNotes.push(schema.description);
  if (Array.isArray(schema.enum)) into.parameterNames.push(strings(schema.enum).join(' '));
  for (const name of Object.keys(properties)) {
    into.parameterNames.push(name);
    collectParameters(properties[name], into, depth + 1);
  }
  collectParameters(schema.items, into, depth + 1);
  for (const branches of [schema.anyOf, schema.oneOf, schema.allOf])
    if (Array.isArray(branches)) for (const branch of branches) collectParameters(branch, into, depth + 1);
}

function strings(values: unknown[]): string[] {
  return values.filter((value) => typeof value === 'string');
}
