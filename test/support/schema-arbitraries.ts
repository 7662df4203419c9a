import fc from 'fast-check';

const names = fc.constantFrom('a', 'b', 'user_id', 'title', 'new', 'x-y', '*/', '$schema', '日本', 'a\u2028b');
const definitionNames = ['A', 'b.c', 'Promise', '1', 'string'];
const scalars = fc.oneof(fc.constantFrom(null, true, 'a', '5', 'A'), fc.integer({ min: -2, max: 5 }));
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('User Id', 'A', 'ends */ here', 'x\ny'));

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 4 },
    fc.record(
      {
        type: fc.constantFrom('string', 'number', 'integer', 'boolean', 'null', 'object'),
        title: text,
        description: text,
      },
      { requiredKeys: ['type'] },
    ),
    fc.record({ enum: fc.uniqueArray(scalars, { minLength: 1, maxLength: 3 }) }),
    fc.record({ $ref: fc.constantFrom('#', ...definitionNames.map((name) => `#/$defs/${name}`)) }),
    fc.record({ type: fc.constantFrom('array', ['array', 'null']), items: tie('schema') }),
    fc.record({ type: fc.constant('object'), additionalProperties: tie('schema') }),
    fc.record({
      properties: fc.dictionary(names, tie('schema'), { maxKeys: 3 }),
      required: fc.uniqueArray(names, { maxLength: 1 }),
    }),
    ...['anyOf', 'oneOf', 'allOf'].map((keyword) =>
      fc.record({ [keyword]: fc.array(tie('schema'), { minLength: 1, maxLength: 3 }) }),
    ),
  ),
}));

/** Valid input schemas with awkward names, cyclic references and unused definitions. */
export const inputSchemas = fc
  .record({
    type: fc.constant('object'),
    properties: fc.dictionary(names, schema, { maxKeys: 4 }),
    required: fc.uniqueArray(names, { maxLength: 1 }),
    $defs: fc.record(Object.fromEntries(definitionNames.map((name) => [name, schema]))),
  })
  .map((value) => JSON.parse(JSON.stringify(value)));

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalars,
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(names, tie('value'), { maxKeys: 3 }),
  ),
}));

/** Arguments that use the same names, so that many of them fit. */
export const argumentObjects = fc
  .dictionary(names, value, { maxKeys: 5 })
  .map((one) => JSON.parse(JSON.stringify(one)));

/** Any JSON at all under JSON Schema's keywords, as a broken server might send. */
export const brokenSchemas = fc.object({
  key: fc.constantFrom(
    'type',
    'properties',
    'items',
    'prefixItems',
    '$ref',
    '$defs',
    'enum',
    'const',
    'anyOf',
    'allOf',
    'required',
    'additionalProperties',
    'description',
    'default',
    'format',
    'pattern',
    'minimum',
    '__proto__',
    'toString',
  ),
  values: [fc.constantFrom('object', 'array', '#', '#/properties', '#/%', 'file:///x', null, false, 3)],
  maxDepth: 4,
});
