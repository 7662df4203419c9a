/** The examples that close a command's `--help`, from command lines and what each does. */
export function examples(purposes: Record<string, string>): string {
  const lines = Object.entries(purposes).map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  return `\nExamples:\n${lines.join('\n\n')}`;
}
