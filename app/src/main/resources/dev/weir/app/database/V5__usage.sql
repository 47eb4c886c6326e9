-- The day leads the key, so that today's writes touch few pages and old days are deleted together.
CREATE TABLE usage_records (
  day         ${ordered_text} NOT NULL,
  counter_key ${ordered_text} NOT NULL,
  rule        ${ordered_text} NOT NULL,
  -- Empty for a request with no model.
  model       ${ordered_text} NOT NULL,
  unit        ${ordered_text} NOT NULL,
  requests    BIGINT NOT NULL,
  refused     BIGINT NOT NULL,
  units       BIGINT NOT NULL,
  PRIMARY KEY (day, counter_key, rule, model, unit)
) ${clustered};
CREATE INDEX usage_by_key ON usage_records (counter_key, day);

-- Large batches, which wait here for about two minutes before they are added to usage_records.
CREATE TABLE usage_journal (
  seq        ${serial},
  shard      BIGINT NOT NULL,
  written_at BIGINT NOT NULL,
  additions  ${bytes} NOT NULL
);
CREATE INDEX usage_journal_by_shard ON usage_journal (shard, seq);

-- The last batch of each process, so that a batch which is sent again is added once.
CREATE TABLE usage_writers (
  writer     TEXT PRIMARY KEY,
  batch      BIGINT NOT NULL,
  written_at BIGINT NOT NULL
);

-- The tickets whose true costs were added, since two nodes may be asked to settle the same one.
CREATE TABLE usage_settlements (
  ticket     BIGINT PRIMARY KEY,
  keep_until BIGINT NOT NULL
);
CREATE INDEX usage_settlements_by_time ON usage_settlements (keep_until);
