import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { argumentObjects, brokenSchemas, inputSchemas } from '../../test/support/schema-arbitraries.ts';
import { runs } from '../../test/support/seed.ts';
import { checkArguments } from './check-arguments.ts';
import { compactTool } from './compact-tool.ts';
import { describeTools } from './signature/describe-tools.ts';

const compact = (inputSchema) => compactTool({ name: 'get_user', inputSchema }).inputSchema;
const ajv = new Ajv2020({ strict: false, validateSchema: false });

/** Ajv's verdicts. A schema that is its own branch overflows its stack, and so has none. */
function verdicts(schema, values) {
  try {
    const accepts = ajv.compile(schema);
    return values.map((value) => accepts(value));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return fc.pre(false);
  }
}
const samples = fc.array(argumentObjects, { minLength: 20, maxLength: 20 });

describe('compactTool', () => {
  it('drops $schema, unused definitions and titles that repeat a name', () => {
    const schema = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      title: 'get_userArguments',
      properties: {
        user_id: { title: 'User Id', $ref: '#/$defs/Id' },
        title: { title: 'Job title', default: { title: 'Title' } },
      },
      $defs: { Id: { items: { $ref: '#/$defs/a~1b' } }, 'a/b': {}, Unused: { $ref: '#/$defs/Unused' } },
    };
    expect(compact(schema)).toEqual({
      properties: { user_id: { $ref: '#/$defs/Id' }, title: schema.properties.title },
      $defs: { Id: schema.$defs.Id, 'a/b': {} },
    });
    expect(schema.properties.user_id.title).toBe('User Id');
  });

  it.each([
    { properties: { pair: { items: [{ type: 'string' }] } } },
    { properties: { a: { $ref: '#anchor' } }, $defs: { A: { $anchor: 'anchor' } } },
  ])('keeps what the meaning depends on: %j', (part) => {
    const schema = { $schema: 'http://json-schema.org/draft-07/schema#', ...part };
    expect(compact(schema)).toEqual(schema);
  });

  it('accepts exactly what the original accepts', () => {
    fc.assert(
      fc.property(inputSchemas, samples, (schema, values) => {
        expect(verdicts(compact(schema), values)).toEqual(verdicts(schema, values));
      }),
    );
  });
});

describe('checkArguments', () => {
  const schema = {
    type: 'object',
    additionalProperties: false,
    required: ['id', 'state'],
    properties: {
      id: { type: 'integer', minimum: 10 },
      state: { enum: ['open', 'closed'], default: 'open' },
      rows: { type: 'array', items: { type: 'object', required: ['name'] } },
      draft: { anyOf: [{ type: 'boolean' }, { type: 'null' }] },
    },
  };

  it('names each plain fault', () => {
    expect(checkArguments(schema, undefined)).toEqual(['id is required']);
    expect(checkArguments(schema, { id: 'x', state: 'merged', rows: [{}], draft: {} })).toEqual([
      'id must be integer',
      'state is not one of the allowed values',
      'rows[0].name is required',
      'draft must be boolean',
    ]);
  });

  it('passes what a lenient server takes', () => {
    expect(checkArguments(schema, { id: '5', state: 'OPEN', rows: '[]', draft: 'true', extra: 1 })).toEqual([]);
    expect(checkArguments(schema, { id: 5, rows: null })).toEqual([]);
  });

  it('never refuses what the schema accepts', () => {
    fc.assert(
      fc.property(inputSchemas, samples, (inputSchema, values) => {
        const accepted = verdicts(inputSchema, values);
        for (const value of values.filter((_, position) => accepted[position]))
          expect(checkArguments(inputSchema, value)).toEqual([]);
      }),
    );
  });
});

it('survives broken and very deep schemas', () => {
  const use = (inputSchema, args) => {
    const tool = compactTool({ name: 't', inputSchema });
    expect(checkArguments(inputSchema, args)).toBeInstanceOf(Array);
    const budget = { tokens: 300, count: (text) => text.length };
    expect(describeTools([{ label: 't', tool, returns: inputSchema }], budget)).toMatch(/^t/);
  };
  fc.assert(fc.property(brokenSchemas, argumentObjects, use), runs(1000));
  use(
    Array.from({ length: 20_000 }).reduce((a) => ({ type: ['object', 'object'], properties: { a } }), {}),
    {},
  );
});
