import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { schemaFiles } from '../../scripts/write-schemas.mjs';
import { root } from '../support/paths.mjs';
import { scratch } from '../support/test-scratch.ts';

const validator = (name) =>
  new Ajv({ strict: false, validateFormats: false }).compile(
    JSON.parse(readFileSync(join(root, `schemas/${name}.schema.json`), 'utf8')),
  );

test('the published schemas are current', async () => {
  for (const [file, text] of await schemaFiles())
    expect(readFileSync(file, 'utf8'), 'Run `npm run schemas`').toBe(text);
});

test('they accept what `profile create` writes, and catch a misspelt key', async () => {
  const s = scratch();
  await s.json(['profile', 'create', 'dev', 'a', '--deny', 'a__x', '--shared', '--force']);
  for (const accepts of ['config', 'project-config'].map(validator)) {
    expect(accepts(JSON.parse(s.read('.mcptare.json')))).toBe(true);
    expect(accepts({ profiles: { dev: { server: ['a'] } } })).toBe(false);
  }
});
