// What the configuration must know of a setting besides its schema. A source type registers this on the setting itself,
// so the traits go wherever the setting is spread, and `app/config` needs no list of keys.
import * as z from 'zod';

/** Returns the new value if it is at least as strict as the former one, and otherwise a value as strict as both. */
export type Stricter = (former: unknown, now: unknown) => unknown;

export type ResolvePath = (path: string) => string;

/** A setting with neither `stricter` nor `isHarmless` says what is started or contacted, so a change to it needs trust. */
export interface SettingTraits {
  /** Marks a restriction. An edit may tighten it at once, but loosens it only after `pinax trust`. */
  stricter?: Stricter;
  /** Marks a setting that changes neither what is contacted nor what is allowed. A key that ends in `_secs` always is. */
  isHarmless?: boolean;
  /** Makes the paths in a value absolute. It runs after variables are filled in, and only if the setting has a value. */
  resolvePaths?(value: unknown, resolve: ResolvePath): unknown;
}

const TRAITS = new WeakMap<z.core.$ZodType, SettingTraits>();

/** Gives a setting its traits. Only `default` and `optional` may be called on the result; other methods lose them. */
export function withTraits<Schema extends z.ZodType>(schema: Schema, traits: SettingTraits): Schema {
  TRAITS.set(schema, traits);
  return schema;
}

export function traitsOf(schema: z.core.$ZodType): SettingTraits {
  const isWrapper = schema instanceof z.ZodDefault || schema instanceof z.ZodOptional;
  return TRAITS.get(schema) ?? (isWrapper ? traitsOf(schema.unwrap()) : {});
}

export const HARMLESS: SettingTraits = { isHarmless: true };

/** For a setting that is the path of a file or folder. */
export const PATH: SettingTraits = { resolvePaths: (path, resolve) => resolve(String(path)) };
