export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(name);
}

/** A name as the key of a TypeScript property. */
export function propertyKey(name: string): string {
  return isIdentifier(name) ? name : literal(name);
}

/** A JSON value as TypeScript writes it, on one line. */
export function literal(value: unknown): string {
  return (JSON.stringify(value) ?? 'null').replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}
