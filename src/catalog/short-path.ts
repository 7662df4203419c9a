/** A path as people write it, with `~` for the home folder. */
export function shortPath(file: string, home: string): string {
  const rest = file.slice(home.length);
  return file.startsWith(home) && /^(?:[/\\]|$)/.test(rest) ? `~${rest}` : file;
}
