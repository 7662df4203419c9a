import { parentPort, workerData } from 'node:worker_threads';
import { McptareError, messageOf } from '../../error.ts';
import { parseJson } from '../../system/parse-json.ts';
import { readApi } from './read-api.ts';

export type ReadingJob = { bytes: Uint8Array; supplied: string[] };
export type ReadingAnswer = { json: string } | { fault: string };

async function parseDocument(text: string): Promise<unknown> {
  if (/^\s*(\{|$)/.test(text)) return parseJson(text, 'document', { lenient: true });
  const { load, CORE_SCHEMA, mergeTag } = await import('js-yaml');
  try {
    // Without timestamps, so that a version such as 2022-11-28 stays text.
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true, maxTotalMergeKeys: 1e6 });
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark?: { line: number } };
    throw new McptareError('protocol', `its document is not valid YAML at line ${(mark?.line ?? 0) + 1}: ${reason}`);
  }
}

const { bytes, supplied } = workerData as ReadingJob;
const answer: ReadingAnswer = await parseDocument(new TextDecoder().decode(bytes))
  .then((document) => ({ json: JSON.stringify(readApi(document, supplied)) }))
  .catch((error: unknown) => ({ fault: messageOf(error) }));
parentPort!.postMessage(answer);
