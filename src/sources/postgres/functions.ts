import { notReadOnly } from '../../model/database.js';
import { anyOf } from '../../sql/guard-rules.js';
import type { Calls } from './guard.js';

/** These functions are volatile only because their result differs from call to call. */
const HARMLESS =
  anyOf(`random(?:_normal)? gen_random_(?:uuid|bytes) uuidv[47] uuid_generate_v\\w+ array_(?:shuffle|sample) clock_timestamp
    timeofday current_query pg_\\w+_size pg_is_in_recovery pg_is_wal_replay_paused pg_current_wal_\\w*lsn pg_last_\\w+ pg_lock_status
    pg_blocking_pids pg_partition_(?:tree|ancestors) pg_stat_get_\\w+ pg_stat_statements pg_sequence_last_value
    pg_xact_commit_timestamp pg_control_\\w+ pg_jit_available normal_rand`);

/**
 * These functions may be marked stable, but they run SQL text, read a table that no FROM names, or use up a transaction
 * id.
 */
const HARMFUL = /^(?:\w+_to_xml\w*|txid_current|pg_current_xact_id|crosstab\d?|connectby|xpath_table|dblink\w*)$/;

/** The volatile functions that a statement could call. `$1` is its `Calls` as JSON. */
export const VOLATILE_FUNCTIONS = `
  WITH named AS (
    SELECT p.oid, proname AS via FROM json_array_elements($1::json -> 'functions') f
      JOIN pg_proc p ON proname = (f ->> 1)::name JOIN pg_namespace n ON n.oid = pronamespace
      WHERE CASE f ->> 0 WHEN '' THEN nspname = ANY (current_schemas(true)) ELSE nspname = (f ->> 0)::name END
    UNION SELECT p.oid, proname FROM json_array_elements_text($1::json -> 'attributes') a JOIN pg_proc p ON proname = a::name
      WHERE pronargs > 0 AND pronargs - pronargdefaults <= 1 AND proargtypes[0] <> 'internal'::regtype
    UNION SELECT oprcode, oprname FROM json_array_elements_text($1::json -> 'operators') o JOIN pg_operator ON oprname = o::name
      WHERE pg_operator.oid >= 16384
    UNION SELECT castfunc, typname FROM pg_cast c JOIN pg_type t ON t.oid = casttarget
      WHERE c.oid >= 16384 AND typname::text IN (SELECT json_array_elements_text($1::json -> 'casts'))
  ), called AS (
    SELECT oid, via FROM named
    UNION SELECT unnest(ARRAY[aggtransfn, aggfinalfn]::oid[]), via FROM named JOIN pg_aggregate ON aggfnoid = named.oid
  )
  SELECT proname, (SELECT nspname FROM pg_namespace WHERE oid = pronamespace), via::text, prolang IN (12, 13) OR pronamespace = 11
  FROM called JOIN pg_proc USING (oid) WHERE provolatile = 'v'`;

export type VolatileFunction = [name: string, schema: string, via: string, isBuiltIn: 't' | 'f'];

/** Refuses a statement that calls a function which may do more than read. */
export function refuseEffects({ functions, attributes }: Calls, volatile: VolatileFunction[], allowed: string[]): void {
  const isAllowed = (name: string, schema = ''): boolean =>
    allowed.includes(name) || allowed.includes(`${schema}.${name}`);
  const harmful = [...functions.map(([, name]) => name), ...attributes].find((name) => HARMFUL.test(name));
  if (harmful) throw notReadOnly(`the function ${harmful}(), which does more than read the tables named`);
  for (const [name, schema, via, isBuiltIn] of volatile) {
    if (isBuiltIn === 't' && HARMLESS.test(name)) continue;
    // `allow_functions` is for a team's own functions. It can't allow a function of the server.
    if (schema !== 'pg_catalog' && isAllowed(name, schema)) continue;
    throw notReadOnly(
      `the volatile function ${name}()${via === name ? '' : `, behind ${via}`}`,
      schema === 'pg_catalog'
        ? undefined
        : "If it only reads, mark it STABLE, or name it in the source's `allow_functions`.",
    );
  }
}
