-- An unowned finding is counted under ''.
CREATE TABLE "owner_tally" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "owner_id" TEXT COLLATE "C" NOT NULL,
    "severity" "severity" NOT NULL,
    "status" "finding_status" NOT NULL,
    "is_regression" BOOLEAN NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "owner_tally_pkey" PRIMARY KEY ("team_id","owner_id","severity","status","is_regression")
) WITH (fillfactor = 50);

INSERT INTO "owner_tally"
SELECT "team_id", coalesce("owner_id", ''), "severity", "status", "is_regression", count(*) FROM "finding" GROUP BY 1, 2, 3, 4, 5;

-- Once for each statement, whichever code wrote it. Keys are taken in order, so two writers cannot deadlock.
CREATE OR REPLACE FUNCTION "tally_findings"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  keys CONSTANT text := 'team_id, definition_id, owner_id, severity, status, is_regression';
  gains CONSTANT text := format('SELECT %s, 1 AS step FROM added', keys);
  losses CONSTANT text := format('SELECT %s, -1 AS step FROM removed', keys);
BEGIN
  -- Most updates only note a sighting, and this test is planned just once.
  IF TG_OP = 'UPDATE' THEN
    IF NOT EXISTS (
      SELECT team_id, id, definition_id, owner_id, severity, status, is_regression FROM added
      EXCEPT SELECT team_id, id, definition_id, owner_id, severity, status, is_regression FROM removed)
    THEN RETURN NULL; END IF;
  END IF;
  EXECUTE format(
    'WITH steps AS (%s), by_definition AS (
       INSERT INTO finding_tally SELECT team_id, definition_id, severity, status, is_regression, sum(step)
       FROM steps GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 ORDER BY 1, 2, 3, 4, 5
       ON CONFLICT (team_id, definition_id, severity, status, is_regression) DO UPDATE SET count = finding_tally.count + excluded.count)
     INSERT INTO owner_tally SELECT team_id, coalesce(owner_id, ''''), severity, status, is_regression, sum(step)
     FROM steps GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 ORDER BY 1, 2, 3, 4, 5
     ON CONFLICT (team_id, owner_id, severity, status, is_regression) DO UPDATE SET count = owner_tally.count + excluded.count',
    CASE TG_OP WHEN 'INSERT' THEN gains WHEN 'DELETE' THEN losses ELSE gains || ' UNION ALL ' || losses END);
  RETURN NULL;
END $$;

CREATE TABLE "finding_host" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "finding_host_pkey" PRIMARY KEY ("team_id","host")
);

INSERT INTO "finding_host" SELECT DISTINCT "team_id", "host" FROM "finding";

-- A finding's host never changes.
CREATE FUNCTION "list_finding_hosts"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'INSERT' THEN
    INSERT INTO finding_host SELECT DISTINCT team_id, host FROM changed ORDER BY 1, 2 ON CONFLICT DO NOTHING;
  ELSE
    EXECUTE 'DELETE FROM finding_host h USING (SELECT DISTINCT team_id, host FROM changed) c
      WHERE h.team_id = c.team_id AND h.host = c.host
        AND NOT EXISTS (SELECT FROM finding f WHERE f.team_id = c.team_id AND f.host = c.host OFFSET 0)';
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER "hosts_insert" AFTER INSERT ON "finding" REFERENCING NEW TABLE AS "changed"
FOR EACH STATEMENT EXECUTE FUNCTION "list_finding_hosts"();
CREATE TRIGGER "hosts_delete" AFTER DELETE ON "finding" REFERENCING OLD TABLE AS "changed"
FOR EACH STATEMENT EXECUTE FUNCTION "list_finding_hosts"();

-- A confined member's counts need only this index.
DROP INDEX "finding_team_id_owner_id_status_due_at_idx";
CREATE INDEX "finding_owner_idx"
ON "finding"("team_id", "owner_id", "status", "due_at", "definition_id", "severity", "is_regression", "created_at");
CREATE INDEX "finding_team_id_created_at_idx" ON "finding"("team_id", "created_at");

-- The orders and filters that the console offers. None holds a column that a sighting changes, so that such an update
-- touches no index.
CREATE INDEX "asset_name_idx" ON "asset"("team_id", lower(coalesce("name", '')::varchar(200) COLLATE "C"), "id") INCLUDE ("name", "retired_at");
CREATE INDEX "asset_title_idx" ON "asset"("team_id", lower(coalesce("title", '')::varchar(200) COLLATE "C"), "id");
CREATE INDEX "asset_domain_idx" ON "asset"("team_id", reverse('.' || "host"));
CREATE INDEX "asset_ips_idx" ON "asset" USING GIN ("ips");
CREATE INDEX "leak_username_idx" ON "leak"("team_id", lower(coalesce("username", '')::varchar(200) COLLATE "C"), "id");
CREATE INDEX "leak_source_idx" ON "leak"("team_id", lower(coalesce("source", '')::varchar(200) COLLATE "C"), "id");

-- What a search looks through. An index needs it as an immutable function.
CREATE FUNCTION "asset_text"(text, text, text, text, text[], text[]) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN concat_ws(E'\n', $1, $2, $3, $4, array_to_string($5 || $6, E'\n'));
END $$;

-- These only make searches faster, so a server that lacks or forbids the extension must still open its data.
DO $$
BEGIN
  CREATE EXTENSION IF NOT EXISTS pg_trgm;
  CREATE INDEX "asset_text_idx" ON "asset"
  USING GIN (asset_text("name", "unicode_name", "title", "webserver", "technologies", "labels") gin_trgm_ops) WITH (gin_pending_list_limit = 1024);
  CREATE INDEX "finding_host_text_idx" ON "finding_host" USING GIN ("host" gin_trgm_ops) WITH (gin_pending_list_limit = 1024);
EXCEPTION WHEN feature_not_supported OR insufficient_privilege OR undefined_file OR undefined_object THEN
  RAISE WARNING 'Searches will read every row, since pg_trgm cannot be used: %', SQLERRM;
END $$;
