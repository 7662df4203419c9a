/** What a bare alias means today. Claude Code's own choice depends on its version, and is resolved before this. */
const aliases = new Map([
  ['opus', 'opus-5-6'],
  ['sonnet', 'sonnet-5-6'],
  ['haiku', 'haiku-5-5'],
  ['fable', 'fable-5-2'],
]);

const lineFirst = /(?:^|claude-)(opus|sonnet|haiku|fable|mythos)-(\d)(?:[-.](\d{1,2}))?(?!\d)/;
const versionFirst = /claude-(\d)(?:[-.](\d))?-(opus|sonnet|haiku)/;

/**
 * The name that our tables use, such as `sonnet-4-5`, for any provider's spelling of a Claude model: dated, with
 * `[1m]`, or from Bedrock or Vertex. Any other id comes back in lower case.
 */
export function modelName(id: string): string {
  const bare = id.trim().toLowerCase().replace('[1m]', '');
  const current = lineFirst.exec(bare);
  if (current) return joined(current[1], current[2], current[3]);
  const early = versionFirst.exec(bare);
  return early ? joined(early[3], early[1], early[2]) : (aliases.get(bare) ?? bare);
}

function joined(line = '', major = '', minor = '0'): string {
  return minor === '0' ? `${line}-${major}` : `${line}-${major}-${minor}`;
}
