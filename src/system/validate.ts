import type { z } from 'zod';
import { McptareError } from '../error.ts';

/** Checks a file's parsed content against its schema. The error names each wrong field, and no value. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, file: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join('.') || 'top level'}: ${message}`);
  throw new McptareError('invalid-file', `${file} is not valid. ${faults.join('; ')}`, {
    hint: 'Correct the file and run the command again.',
  });
}
