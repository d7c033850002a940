import * as z from 'zod';

export const DEFAULT_WORKSPACE = 'workspace:tools';

const jsonObject = z.record(z.string(), z.unknown());

export const TOOL_RECORDS = {
  catalog: 'tool.catalog.v1',
  request: 'tool.request.v1',
  response: 'tool.response.v1',
} as const;

export const toolShapeSchema = z.object({
  input_schema: jsonObject,
  output_schema: jsonObject.optional(),
  annotations: jsonObject.optional().describe("The server's own hints, such as readOnlyHint"),
});
export type ToolShape = z.infer<typeof toolShapeSchema>;

export function isReadOnly({ annotations }: ToolShape): boolean {
  return annotations?.readOnlyHint === true;
}

/** Each parameter at any depth, with its description and choices. */
export function parametersOf(schema: unknown): [name: string, about: string][] {
  if (typeof schema !== 'object' || schema === null) return [];
  const own = Object.entries(Object(Object(schema).properties)).map(([name, field]): [string, string] => {
    const { description, enum: choices } = Object(field);
    return [
      name,
      [description, choices]
        .flat()
        .filter((text) => typeof text === 'string')
        .join(' '),
    ];
  });
  return [...own, ...Object.values(schema).flatMap(parametersOf)];
}

export const toolResultSchema = z.looseObject({
  content: z.array(z.looseObject({ type: z.string() })).optional(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface CallOptions {
  /** Stops a query or a tool, on its server too. */
  signal?: AbortSignal;
  /** Hears how far a tool has come. */
  onProgress?(progress: Progress): void;
}

/** A tool as its running server lists it now, which may be newer than the catalog's entry. */
export interface LiveTool extends ToolShape {
  /** Checks the arguments, and sends them once. */
  call(input: Record<string, unknown>, options: CallOptions): Promise<ToolResult>;
}

/** What a source of tools has in its configuration for those who call them. */
export interface ToolPolicy {
  workspace: string;
  /** Globs for the tools that may run although they are not marked read-only. */
  allowed: string[];
  allows(path: string): Promise<boolean>;
  /** For what is stored of a server's words. */
  withoutSecrets(text: string): string;
}
