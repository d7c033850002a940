/**
 * A catalog has format N after the first N scripts. Never change a released script: add another.
 * Each engine translates the column types.
 * `SERIAL` numbers rows, and with `AUTOINCREMENT` it never reuses a number.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE sources (
    name TEXT PRIMARY KEY,
    surveyed_at INTEGER,
    error TEXT,
    can_write BOOLEAN NOT NULL DEFAULT false,
    unlisted TEXT NOT NULL DEFAULT '[]',
    facts TEXT
  ) STRICT;

  -- Kept narrow, because searches and surveys read many of its rows. The long values are in outlines and texts.
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL UNIQUE,
    leaf TEXT NOT NULL,
    family TEXT,
    type TEXT,
    tags TEXT NOT NULL,
    type_key TEXT,
    tag_keys TEXT NOT NULL,
    status TEXT,
    trust TEXT,
    stale_after INTEGER,
    parse_status TEXT NOT NULL,
    described BOOLEAN NOT NULL,
    hash TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    stamp TEXT,
    row_count INTEGER,
    profiled_at INTEGER,
    profiled_rows INTEGER,
    modified_at INTEGER,
    read_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_source ON entries (source, kind, parse_status);
  CREATE INDEX entries_by_leaf ON entries (leaf);
  CREATE INDEX entries_by_family ON entries (family, length(path), path) WHERE family IS NOT NULL;

  CREATE TABLE outlines (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    description TEXT,
    parse_errors TEXT NOT NULL,
    anchors TEXT NOT NULL,
    metadata TEXT NOT NULL,
    shape TEXT NOT NULL,
    profile TEXT,
    memo TEXT
  ) STRICT;

  CREATE TABLE texts (id INTEGER PRIMARY KEY, passages TEXT NOT NULL, body TEXT) STRICT;

  -- Tables and tools are ranked field by field. Of a family of shards, only the newest is indexed, and is called its head.
  CREATE TABLE heads (
    id INTEGER PRIMARY KEY,
    family TEXT NOT NULL UNIQUE,
    folder TEXT NOT NULL,
    shards INTEGER NOT NULL,
    name_length INTEGER NOT NULL,
    description_length INTEGER NOT NULL,
    parts_length INTEGER NOT NULL,
    notes_length INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE postings (
    term TEXT NOT NULL,
    id INTEGER NOT NULL,
    counts INTEGER NOT NULL,
    PRIMARY KEY (term, id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX postings_by_head ON postings (id);

  CREATE TABLE name_words (
    source TEXT NOT NULL,
    term TEXT NOT NULL,
    word TEXT NOT NULL,
    PRIMARY KEY (source, term)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE models (model TEXT PRIMARY KEY, used_at INTEGER NOT NULL, size INTEGER) STRICT;

  -- The key is a word, or the hash of a longer text.
  CREATE TABLE vectors (
    id SERIAL PRIMARY KEY,
    model TEXT NOT NULL,
    key TEXT NOT NULL,
    unused_since INTEGER,
    vector VECTOR NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX vectors_by_key ON vectors (model, key);

  -- These rows survive an edit of their entry, and are used until the entry is embedded again.
  CREATE TABLE embeddings (
    id INTEGER NOT NULL,
    model TEXT NOT NULL,
    chunk INTEGER NOT NULL,
    passage INTEGER NOT NULL,
    vector_id INTEGER NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (id, model, chunk)
  ) STRICT, WITHOUT ROWID;

  -- Descriptions that a model wrote. Each is valid for as long as its table has this hash.
  CREATE TABLE descriptions (
    path TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    model TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
  ) STRICT;

  CREATE TABLE overviews (
    key TEXT PRIMARY KEY,
    sources TEXT NOT NULL,
    hash TEXT NOT NULL,
    model TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
  ) STRICT;

  CREATE TABLE model_calls (day TEXT PRIMARY KEY, calls INTEGER NOT NULL) STRICT;

  -- The keys by which references find their targets. A row without an entry is an attachment.
  CREATE TABLE names (
    key TEXT NOT NULL,
    path TEXT NOT NULL,
    rank INTEGER NOT NULL,
    entry_id INTEGER,
    PRIMARY KEY (key, path)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX names_by_entry ON names (entry_id);

  CREATE TABLE links (
    id SERIAL PRIMARY KEY,
    entry_id INTEGER NOT NULL,
    due BOOLEAN NOT NULL,
    state TEXT NOT NULL,
    target_id INTEGER,
    target TEXT,
    last_target TEXT,
    relation TEXT NOT NULL,
    line INTEGER,
    written TEXT NOT NULL,
    expected TEXT NOT NULL,
    key TEXT,
    anchor TEXT,
    other_key TEXT,
    other_anchor TEXT,
    inference TEXT,
    is_derived BOOLEAN NOT NULL DEFAULT false
  ) STRICT;
  CREATE INDEX links_by_entry ON links (entry_id);
  -- Only resolved links are looked up by key, so a first scan does not have to fill these two indexes until its end.
  CREATE INDEX links_by_key ON links (key) WHERE key IS NOT NULL AND NOT due;
  CREATE INDEX links_by_other_key ON links (other_key) WHERE other_key IS NOT NULL AND NOT due;
  CREATE INDEX links_by_target ON links (target_id) WHERE target_id IS NOT NULL;
  CREATE INDEX links_broken ON links (entry_id) WHERE state IN ('missing', 'missing_anchor');
  CREATE INDEX links_inferred ON links (id) WHERE inference IS NOT NULL;
  CREATE INDEX links_due ON links (id) WHERE due;

  -- The tables and tools that a document or view mentions. Resolving them gives derived links, drift and a note.
  CREATE TABLE mentions (
    id INTEGER PRIMARY KEY,
    due BOOLEAN NOT NULL,
    turn INTEGER NOT NULL,
    memory TEXT NOT NULL DEFAULT '{}',
    written TEXT NOT NULL
  ) STRICT;
  CREATE INDEX mentions_due ON mentions (id) WHERE due;

  CREATE TABLE mention_keys (leaf TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (leaf, id)) STRICT, WITHOUT ROWID;
  CREATE INDEX mention_keys_by_entry ON mention_keys (id);

  -- The source is that of the mentioned table or tool, and not that of the document.
  CREATE TABLE drift (
    id INTEGER NOT NULL,
    place INTEGER NOT NULL,
    source TEXT NOT NULL,
    found TEXT NOT NULL,
    PRIMARY KEY (id, place)
  ) STRICT, WITHOUT ROWID;

  -- Notes are stored under their document, so that they reach only the callers who may read that document.
  CREATE TABLE notes (id INTEGER PRIMARY KEY, target TEXT NOT NULL, note TEXT NOT NULL) STRICT;
  CREATE INDEX notes_by_target ON notes (target);

  CREATE TABLE note_postings (
    term TEXT NOT NULL,
    id INTEGER NOT NULL,
    counts INTEGER NOT NULL,
    PRIMARY KEY (term, id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX note_postings_by_note ON note_postings (id);

  CREATE TABLE changes (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    change TEXT NOT NULL,
    details TEXT NOT NULL
  ) STRICT;
  CREATE INDEX changes_by_path ON changes (path) WHERE kind <> 'document';

  CREATE TABLE audit (
    id SERIAL PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    caller TEXT NOT NULL,
    operation TEXT NOT NULL,
    sources TEXT NOT NULL,
    outcome TEXT NOT NULL,
    error TEXT,
    rows INTEGER,
    duration_ms REAL NOT NULL,
    statement TEXT NOT NULL,
    params TEXT
  ) STRICT;
  CREATE INDEX audit_by_time ON audit (at);

  CREATE TABLE catalog (id TEXT NOT NULL) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    source TEXT NOT NULL,
    type TEXT NOT NULL,
    data TEXT NOT NULL
  ) STRICT;

  -- "turn" orders breadcrumbs by their last write, even within one millisecond.
  CREATE TABLE breadcrumbs (
    turn INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    schema_name TEXT,
    expires_at INTEGER,
    unique_key TEXT UNIQUE,
    created_at INTEGER NOT NULL,
    created_by TEXT NOT NULL,
    title TEXT NOT NULL,
    tags TEXT NOT NULL,
    extras TEXT NOT NULL
  ) STRICT;
  CREATE INDEX breadcrumbs_by_schema ON breadcrumbs (schema_name, created_at);
  CREATE INDEX breadcrumbs_by_expiry ON breadcrumbs (expires_at) WHERE expires_at IS NOT NULL;

  CREATE TABLE breadcrumb_versions (
    id TEXT NOT NULL,
    version INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    updated_by TEXT NOT NULL,
    context TEXT NOT NULL,
    PRIMARY KEY (id, version)
  ) STRICT;

  CREATE TABLE breadcrumb_tags (tag TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (tag, id)) STRICT, WITHOUT ROWID;
  CREATE INDEX breadcrumb_tags_by_id ON breadcrumb_tags (id);

  CREATE TABLE idempotency_keys (
    caller TEXT NOT NULL,
    key TEXT NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (caller, key)
  ) STRICT;
  CREATE INDEX idempotency_keys_by_time ON idempotency_keys (at);

  -- A row lasts from a request until its response.
  CREATE TABLE tool_requests (
    turn SERIAL PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    owner TEXT,
    lease_until INTEGER,
    payload TEXT NOT NULL
  ) STRICT;

  -- When any process last queued each piece of recurring work.
  CREATE TABLE schedules (key TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT;

  CREATE TABLE jobs (
    id SERIAL PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    task TEXT NOT NULL,
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    priority INTEGER NOT NULL,
    is_full BOOLEAN NOT NULL,
    sighting TEXT,
    state TEXT NOT NULL DEFAULT 'pending',
    again BOOLEAN NOT NULL DEFAULT false,
    failures INTEGER NOT NULL DEFAULT 0,
    run_after INTEGER NOT NULL DEFAULT 0,
    owner TEXT,
    lease TEXT,
    lease_until INTEGER,
    error TEXT
  ) STRICT;
  CREATE UNIQUE INDEX jobs_open ON jobs (source, task, path) WHERE state <> 'completed';
  CREATE INDEX jobs_waiting ON jobs (priority, id) WHERE state IN ('pending', 'retrying');
  CREATE INDEX jobs_by_state ON jobs (state, fingerprint, priority);
  `,
  `
  ALTER TABLE sources ADD COLUMN warning TEXT;
  ALTER TABLE entries ADD COLUMN profiled_version TEXT;
  ALTER TABLE entries RENAME COLUMN stamp TO version;
  ALTER TABLE jobs RENAME COLUMN sighting TO item;
  UPDATE jobs SET item = replace(item, '"stamp":', '"version":');
  ALTER TABLE jobs ADD COLUMN may_empty BOOLEAN NOT NULL DEFAULT false;

  -- What a deleted page's mentions last resolved to, in case the page comes back.
  CREATE TABLE past_mentions (path TEXT PRIMARY KEY, source TEXT NOT NULL, at INTEGER NOT NULL, memory TEXT NOT NULL) STRICT;
  CREATE INDEX past_mentions_by_time ON past_mentions (at);

  -- What samples of a table's rows have shown of its candidate joins.
  ALTER TABLE outlines ADD COLUMN join_checks TEXT;

  -- A row for each family of tables, so that only the joins that a change concerns are inferred and checked again.
  -- "path" is its newest shard's. "due" and "checks_due" count up, so that work which was overtaken does not reset them.
  CREATE TABLE join_tables (
    id SERIAL PRIMARY KEY,
    family TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    path TEXT,
    traits TEXT,
    is_changed BOOLEAN NOT NULL DEFAULT true,
    due INTEGER NOT NULL DEFAULT 0,
    checks_due INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX join_tables_by_path ON join_tables (path);
  CREATE INDEX join_tables_changed ON join_tables (source) WHERE is_changed;
  CREATE INDEX join_tables_due ON join_tables (id) WHERE due > 0;
  CREATE INDEX join_tables_to_check ON join_tables (source, id) WHERE checks_due > 0;
  -- How many of them have the same traits, so that a change need not count them all.
  CREATE TABLE trait_counts (traits TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  -- The hashes of the names by which a table can be found, and of those that it has looked up.
  -- Most of the latter are no table's. They are in missed_names, which joins/missed-names.ts explains.
  CREATE TABLE offered_names (name INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (name, id)) STRICT, WITHOUT ROWID;
  CREATE INDEX offered_names_by_table ON offered_names (id);
  CREATE TABLE sought_names (name INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (name, id)) STRICT, WITHOUT ROWID;
  CREATE INDEX sought_names_by_table ON sought_names (id);
  CREATE TABLE join_candidates (
    id INTEGER PRIMARY KEY,
    candidates TEXT NOT NULL,
    shortcuts TEXT NOT NULL,
    missed_names BLOB NOT NULL
  ) STRICT;
  CREATE TABLE missed_name_filters (block INTEGER PRIMARY KEY, bits BLOB NOT NULL) STRICT;
  DROP INDEX links_inferred;

  -- The queries of files, of an engine's history and of Pinax's own callers. Only a file's has an entry, or any values.
  -- "place" counts the queries before it that had the same origin and tables.
  CREATE TABLE known_queries (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    origin TEXT NOT NULL,
    key TEXT NOT NULL,
    entry_id INTEGER,
    calls INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    table_set TEXT NOT NULL,
    place INTEGER NOT NULL,
    uses TEXT NOT NULL
  ) STRICT;
  CREATE INDEX known_queries_by_key ON known_queries (source, origin, key);
  CREATE INDEX known_queries_by_time ON known_queries (source, origin, seen_at);
  CREATE INDEX known_queries_by_entry ON known_queries (entry_id) WHERE entry_id IS NOT NULL;
  CREATE INDEX known_queries_by_table_set ON known_queries (table_set, place);

  -- The source is that of the query, and not that of the table.
  CREATE TABLE query_tables (
    id INTEGER NOT NULL,
    path TEXT NOT NULL,
    source TEXT NOT NULL,
    origin TEXT NOT NULL,
    priority REAL NOT NULL,
    columns TEXT NOT NULL,
    PRIMARY KEY (id, path)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX query_tables_by_priority ON query_tables (path, origin, priority, id);

  -- The engine's count of calls for each statement, when its history was last read. A statement that names something
  -- which the catalog lacks is unresolved, and is due to be read again once the source's tables have changed.
  CREATE TABLE history_counts (
    source TEXT NOT NULL,
    statement TEXT NOT NULL,
    calls INTEGER NOT NULL,
    read_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (source, statement)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX history_counts_unresolved ON history_counts (source) WHERE state = 'unresolved';

  -- The pages that describe a table, and the tables of a project that are attached to one.
  ALTER TABLE notes RENAME TO table_pages;
  ALTER TABLE table_pages RENAME COLUMN note TO page;
  ALTER TABLE note_postings RENAME TO table_page_postings;
  DROP INDEX notes_by_target;
  DROP INDEX note_postings_by_note;
  CREATE INDEX table_pages_by_target ON table_pages (target);
  CREATE INDEX table_page_postings_by_page ON table_page_postings (id);

  -- What a page adds to a table as a note or by curation. It too reaches only the callers who may read the page.
  CREATE TABLE annotations (
    id INTEGER NOT NULL,
    target TEXT NOT NULL,
    note TEXT,
    statements TEXT,
    PRIMARY KEY (id, target)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX annotations_by_target ON annotations (target);

  CREATE TABLE annotation_postings (
    term TEXT NOT NULL,
    id INTEGER NOT NULL,
    target TEXT NOT NULL,
    counts INTEGER NOT NULL,
    PRIMARY KEY (term, id, target)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX annotation_postings_by_entry ON annotation_postings (id);

  -- The words that are not English, for finding the other forms of a word. The key is the word without its accents.
  CREATE TABLE foreign_words (
    language TEXT NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    word TEXT NOT NULL,
    entries INTEGER NOT NULL,
    PRIMARY KEY (language, source, key, word)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX foreign_words_unused ON foreign_words (entries) WHERE entries = 0;
  -- What each entry has added to foreign_words, so that it can be taken out again.
  CREATE TABLE foreign_word_lists (id INTEGER PRIMARY KEY, source TEXT NOT NULL, language TEXT NOT NULL, words TEXT NOT NULL) STRICT;

  -- The full-text index of documents, whose format is in document-index/blocks.ts. It replaces one for each engine.
  CREATE TABLE segments (
    id SERIAL PRIMARY KEY,
    documents INTEGER NOT NULL,
    length INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    removed TEXT NOT NULL DEFAULT '[]'
  ) STRICT;
  CREATE TABLE segment_documents (id INTEGER PRIMARY KEY, segment INTEGER NOT NULL, length INTEGER NOT NULL) STRICT;
  CREATE INDEX segment_documents_by_segment ON segment_documents (segment);
  CREATE TABLE posting_blocks (
    id SERIAL PRIMARY KEY,
    segment INTEGER NOT NULL,
    last_term TEXT NOT NULL,
    terms TEXT NOT NULL,
    postings BLOB NOT NULL
  ) STRICT;
  CREATE INDEX posting_blocks_by_term ON posting_blocks (segment, last_term);
  DROP TABLE IF EXISTS search;
  DROP TABLE IF EXISTS search_postings;
  DROP TABLE IF EXISTS search_documents;
  DROP TABLE IF EXISTS search_totals;

  -- The limits that hold for a caller across servers: its requests a minute, and its running queries and open streams.
  CREATE TABLE request_buckets (key TEXT PRIMARY KEY, requests REAL NOT NULL, at INTEGER NOT NULL) STRICT;
  CREATE TABLE slots (id TEXT PRIMARY KEY, key TEXT NOT NULL, lease_until INTEGER NOT NULL) STRICT;

  CREATE INDEX embeddings_by_vector ON embeddings (vector_id);

  -- These change with the entries, and so tell each process when to drop what it has cached.
  ALTER TABLE catalog ADD COLUMN documents_generation INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE catalog ADD COLUMN tables_generation INTEGER NOT NULL DEFAULT 0;

  DROP INDEX changes_by_path;
  CREATE INDEX changes_by_path ON changes (path);

  -- How far some work has come, such as the last audit record that a source has learnt from.
  CREATE TABLE progress (key TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT;

  -- Search terms have changed, and this makes the next scan index every entry again.
  UPDATE entries SET fingerprint = '';
  UPDATE sources SET error = 'An earlier release read it, so its joins are left out: run \`pinax scan\`.'
    WHERE error IS NULL AND name IN (SELECT source FROM entries WHERE kind = 'table');
  `,
];
