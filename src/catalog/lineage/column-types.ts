/**
 * Each string lists the spellings of one type, with its usual name first. A page may use any type of a family loosely
 * for another.
 */
const FAMILIES = {
  integer: [
    'integer,int,int4,serial,mediumint',
    'bigint,int8,int64,bigserial,long',
    'smallint,int2,smallserial',
    'tinyint',
    'hugeint',
    'ubigint',
    'uinteger',
  ],
  fraction: ['numeric,decimal,dec,bignumeric', 'double,double precision,float8,float64', 'real,float4,float', 'money'],
  text: [
    'text,clob,ntext',
    'varchar,character varying,nvarchar,varchar2',
    'char,character,nchar,bpchar',
    'tinytext',
    'mediumtext',
    'longtext',
    'citext',
    'string,str',
  ],
  boolean: ['boolean,bool'],
  time: [
    'timestamp,timestamp without time zone',
    'timestamptz,timestamp with time zone',
    'datetime',
    'date',
    'time,time without time zone',
  ],
  binary: ['blob,bytea,bytes,binary', 'varbinary', 'longblob', 'mediumblob'],
  json: ['json', 'jsonb'],
  uuid: ['uuid'],
};
type Family = keyof typeof FAMILIES;

/** A page may give a column's meaning as its type. These are the families in which such a column is often stored. */
const STORED_AS: Partial<Record<Family, Family[]>> = {
  boolean: ['integer', 'text'],
  time: ['text', 'integer', 'fraction'],
  json: ['text'],
  uuid: ['text', 'binary'],
};
/** A page that writes one of these means that exact size. */
const SIZED = ['bigint', 'smallint', 'tinyint'];

const KNOWN = new Map(
  Object.entries(FAMILIES).flatMap(([family, types]) =>
    types.flatMap((type) =>
      type.split(',').map((spelling, _, [name = '']) => [spelling, { family: family as Family, name }] as const),
    ),
  ),
);

function parse(type: string): { name: string; size?: string; family?: Family } {
  const lower = type.toLowerCase();
  const bare = lower
    .replace(/\([^)]*\)/g, ' ')
    .replace(/\b(?:not null|null|primary key|default|unique|unsigned|references)\b.*|[,?].*/s, '')
    .replace(/\s+/g, ' ')
    .trim();
  // A scale of 0 may be left out.
  const size = /\(([\d, ]+)\)/.exec(lower)?.[1]?.replaceAll(' ', '').replace(/,0$/, '');
  return { name: bare, ...KNOWN.get(bare), size };
}

export function isSameType(written: string, actual: string): boolean {
  const [said, is] = [parse(written), parse(actual)];
  return said.name === is.name && (said.size === undefined || said.size === is.size);
}

/** Whether the type that a page gives is wrong even as loose wording. */
export function contradicts(written: string, actual: string): boolean {
  const [said, is] = [parse(written), parse(actual)];
  if (!said.family || !is.family) return false;
  if (said.family === is.family) {
    if (said.family === 'integer') return said.name !== is.name && SIZED.includes(said.name);
    return said.name === is.name && said.size !== undefined && is.size !== undefined && said.size !== is.size;
  }
  if (said.name === 'string') return !['uuid', 'json', 'time'].includes(is.family);
  if (said.name === 'numeric' && !said.size && is.family === 'integer') return false;
  if (said.family === 'integer' && is.name === 'numeric' && /^\d+$/.test(is.size ?? '')) return false;
  return !STORED_AS[said.family]?.includes(is.family);
}
