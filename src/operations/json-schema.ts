import * as z from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/**
 * Converts to JSON Schema, without the bounds that only guard against abuse. An agent pays for each token of it in
 * every request.
 */
export function compactSchema(schema: z.ZodType, io: 'input' | 'output', largestMaximum = 1000): JsonSchema {
  const { $schema: _, ...compact } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema }) {
      for (const key of ['minLength', 'maxLength', 'maxItems', 'minimum', 'propertyNames'] as const)
        delete jsonSchema[key];
      // A schema marked `isOutlined` has a description that explains its members in fewer tokens.
      if (jsonSchema.isOutlined) for (const key of ['isOutlined', 'additionalProperties']) delete jsonSchema[key];
      if ((jsonSchema.maximum ?? 0) > largestMaximum) delete jsonSchema.maximum;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return compact;
}

export function propertiesOf(schema: JsonSchema): [name: string, schema: JsonSchema][] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) =>
    typeof property === 'object' ? [[name, property]] : [],
  );
}

/** The schema of a list's items, or the schema itself if it is not a list. */
export function itemOf(schema: JsonSchema): JsonSchema {
  return typeof schema.items === 'object' && !Array.isArray(schema.items) ? schema.items : schema;
}
