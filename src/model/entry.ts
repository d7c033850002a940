// The vocabulary that all layers share. An entry is one document, table or tool in the catalog, and its path names it
// (`paths.ts`). `kinds.ts` says what each kind can do, and `source.ts` how entries are read. Nothing here does I/O.
import * as z from 'zod';
import type { ComputationText } from './computation.js';
import type { Kind } from './kinds.js';
import type { Mention, SqlText } from './mentions.js';
import type { Metric, SemanticModel } from './metrics/metric.js';
import type { ProjectModel } from './project-model.js';
import type { Name, Reference } from './references.js';
import type { ToolSchema } from './tool.js';

export const trustSchema = z.enum(['unverified', 'machine-confirmed', 'human-reviewed']);
export type Trust = z.infer<typeof trustSchema>;

export const parseStatusSchema = z.enum(['ok', 'partial', 'failed']);
export type ParseStatus = z.infer<typeof parseStatusSchema>;

export const parseErrorSchema = z.object({
  message: z.string(),
  line: z.number().optional(),
  severity: z.literal('warning').optional().describe('If it only says how the entry was read'),
});
export type ParseError = z.infer<typeof parseErrorSchema>;

export const headingSchema = z.object({
  level: z.number(),
  title: z.string(),
  anchor: z.string(),
  line: z.number().describe('Line in the file'),
  offset: z.number().describe('Position in the body'),
});
export type Heading = z.infer<typeof headingSchema>;

const columnSchema = z.object({
  name: z.string(),
  type: z.string(),
  nullable: z.boolean(),
  default: z.string().optional(),
  generated: z.boolean().optional(),
  generated_from: z.array(z.string()).optional().describe('The columns that its expression reads'),
  presence: z.number().optional().describe('In a document store: the share of documents that have it'),
  labels: z.array(z.string()).optional().describe('The values that an enum or a CHECK list allows'),
  check: z.string().optional().describe('Any other limit that CHECK constraints set, such as `between 1 and 5`'),
  readable: z.literal(false).optional().describe('The login may read other columns, but not this one'),
  nested: z
    .literal(true)
    .optional()
    .describe('A field inside another column, named like `address.city` or `lines[].sku`'),
  description: z.string().optional(),
});
export type Column = z.infer<typeof columnSchema>;

const indexSchema = z.object({
  name: z.string(),
  columns: z.array(z.string()),
  unique: z.boolean(),
  where: z.string().optional().describe('The condition of a partial index'),
});
export type Index = z.infer<typeof indexSchema>;

const foreignKeySchema = z.object({
  columns: z.array(z.string()),
  target: z.string(),
  target_columns: z.array(z.string()),
});
export type ForeignKey = z.infer<typeof foreignKeySchema>;

export const tableShapeSchema = z.object({
  columns: z.array(columnSchema),
  primary_key: z.array(z.string()),
  unique_keys: z
    .array(z.array(z.string()))
    .optional()
    .describe('Keys that a dbt project declares, and the database does not enforce'),
  foreign_keys: z.array(foreignKeySchema),
  indexes: z.array(indexSchema),
  partition_key: z
    .array(z.string())
    .optional()
    .describe('The columns or expressions by which its rows are partitioned'),
  requires_partition_filter: z
    .literal(true)
    .optional()
    .describe('The engine refuses a query with no filter on the partition key'),
  sort_key: z
    .array(z.string())
    .optional()
    .describe('The columns or expressions by which its rows are sorted or clustered'),
  cautions: z.array(z.string()).optional().describe('What a query must mind to get a right result'),
  definition: z.string().optional().describe('The SQL of a view'),
  children: z.number().optional().describe('How many partitions or child tables are folded into it'),
});
export type TableSchema = z.infer<typeof tableShapeSchema>;

/** The columns that `SELECT *` gives: all but the fields inside them. */
export function topColumns(table: Pick<TableSchema, 'columns'> | undefined): Column[] {
  return table?.columns.filter(({ nested }) => !nested) ?? [];
}

/** The formats of documentation sites, each named after its generator. */
export const SITE_FORMATS = ['mkdocs', 'docusaurus', 'vitepress', 'hugo', 'jekyll', 'github-wiki'] as const;
export type SiteFormat = (typeof SITE_FORMATS)[number];

export interface DocumentStructure {
  format: 'plain' | 'okf' | 'obsidian' | SiteFormat;
  /** Whether its site's navigation leads to it, or it is no page that readers visit. */
  isInNavigation?: boolean;
  headings: Heading[];
  /** The line of each top-level front matter key. */
  fieldLines: Record<string, number>;
  /** The line of the file on which the body starts. */
  bodyLine?: number;
  computation?: ComputationText;
  note?: NoteContent;
  metrics?: Metric[];
  semanticModel?: SemanticModel;
}

/** What a note says, as its page has it. */
export interface NoteContent {
  /** The body without the SQL. A long one is cut. */
  text: string;
  question?: string;
  sql?: string;
  author?: string;
  /** Milliseconds since 1970. */
  writtenAt?: number;
}

export type Metadata = Record<string, unknown>;

/** A stretch of an entry's plain text: for a document, what stands between two headings. */
export interface Passage {
  heading?: string;
  anchor?: string;
  /** Its white space is not normalised. */
  text: string;
}

/** What lists and search results show of an entry. */
export interface EntrySummary {
  path: string;
  kind: Kind;
  title: string;
  type?: string;
  description?: string;
  tags: string[];
  status?: string;
  trust?: Trust;
  /** Milliseconds since 1970. */
  staleAfter?: number;
  /** It names a table, column or tool that is gone, or gives a column a type that it no longer has. */
  isDrifted?: boolean;
}

/** An entry without its long texts. */
export interface EntryOutline extends EntrySummary {
  /** Equal for equal content. */
  hash: string;
  metadata: Metadata;
  parseStatus: ParseStatus;
  parseErrors: ParseError[];
  document?: DocumentStructure;
  table?: TableSchema;
  /** What a project says of this table. */
  model?: ProjectModel;
  tool?: ToolSchema;
}

/** A document, table or tool, as its source reads it. */
export interface Entry extends EntryOutline {
  body?: string;
  passages: Passage[];
  /** Searched with the weight of headings. */
  keywords: string[];
  names: Name[];
  /** The places inside it that a reference may point at. */
  anchors: string[];
  references: Reference[];
  mentions?: Mention[];
  sqlTexts?: SqlText[];
}
