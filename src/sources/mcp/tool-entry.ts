import type { Entry, Metadata } from '../../model/entry.js';
import { pathKey } from '../../model/references.js';
import { isReadOnly, parametersOf, type ToolShape } from '../../model/tool.js';
import { hashOf } from '../../support/hash.js';
import { isRecord, isTooDeep, MAX_DEPTH } from '../../support/records.js';
import { InputSchema } from './arguments.js';
import type { ListedTool } from './connection.js';

export function shapeOf({ inputSchema, outputSchema, annotations }: ListedTool): ToolShape {
  const sound = (part: unknown): Record<string, unknown> | undefined =>
    isRecord(part) && !isTooDeep(part) ? part : undefined;
  return {
    input_schema: sound(inputSchema) ?? {},
    output_schema: sound(outputSchema),
    annotations: sound(annotations),
  };
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value : undefined;
}

/** The same for a tool whose server writes its keys in another order each time. */
export function toolHash(listed: ListedTool, server: Metadata): string {
  const content = [listed.name, textOf(listed.title), textOf(listed.description), shapeOf(listed), server];
  return hashOf(
    JSON.stringify(content, (_, value) =>
      isRecord(value)
        ? Object.fromEntries(
            Object.keys(value)
              .sort()
              .map((key) => [key, value[key]]),
          )
        : value,
    ),
  );
}

export function toolEntry(path: string, listed: ListedTool, server: Metadata): Entry {
  const tool = shapeOf(listed);
  const description = textOf(listed.description);
  const title = textOf(listed.title) ?? textOf(tool.annotations?.title);
  const problem = isTooDeep(listed.inputSchema)
    ? `it is nested over ${MAX_DEPTH} deep`
    : new InputSchema(listed.inputSchema).problem;
  const parameters = parametersOf(tool.input_schema);
  return {
    path,
    kind: 'tool',
    type: 'tool',
    title: listed.name,
    description,
    tags: [],
    status: 'active',
    hash: toolHash(listed, server),
    metadata: { ...server, display_name: title, read_only: isReadOnly(tool) },
    parseStatus: problem ? 'partial' : 'ok',
    parseErrors: problem
      ? [{ message: `Its input schema is unusable, so only its server checks arguments: ${problem}.` }]
      : [],
    tool,
    passages: [description ?? '', parameters.map(([name, about]) => `${name}: ${about}`).join('\n')].map((text) => ({
      text,
    })),
    keywords: [],
    names: [{ key: pathKey(path), rank: 0 }],
    anchors: [],
    references: [],
  };
}
