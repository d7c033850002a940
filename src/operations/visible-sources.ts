import { holdsKindWith } from '../model/kinds.js';
import type { ConfiguredSource } from '../sources/source-type.js';
import type { OperationContext } from './operation.js';

/** The named sources, or all of the caller's. `config.sources` also has those that the caller may not see. */
export function configuredSources(context: OperationContext, named?: readonly string[]): ConfiguredSource[] {
  const visible = context.sources(named);
  return context.config.sources.filter(({ name }) => visible.includes(name));
}

/** Like `configuredSources`, but only the names of the sources that hold tables. */
export function databases(context: OperationContext, named?: readonly string[]): string[] {
  return configuredSources(context, named).flatMap((source) => (holdsKindWith(source, 'hasRows') ? source.name : []));
}
