-- In each tally, an unowned finding is counted under ''.
CREATE TABLE "owner_definition_tally" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "owner_id" TEXT COLLATE "C" NOT NULL,
    "definition_id" UUID NOT NULL,
    "severity" "severity" NOT NULL,
    "status" "finding_status" NOT NULL,
    "is_regression" BOOLEAN NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "owner_definition_tally_pkey" PRIMARY KEY ("team_id","owner_id","definition_id","severity","status","is_regression")
) WITH (fillfactor = 80);

INSERT INTO "owner_definition_tally"
SELECT "team_id", coalesce("owner_id", ''), "definition_id", "severity", "status", "is_regression", count(*)
FROM "finding" GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1, 2, 3, 4, 5, 6;

CREATE TABLE "day_tally" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "clock" TEXT COLLATE "C" NOT NULL,
    "day" TIMESTAMPTZ(3) NOT NULL,
    "owner_id" TEXT COLLATE "C" NOT NULL,
    "status" "finding_status" NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "day_tally_pkey" PRIMARY KEY ("team_id","clock","day","owner_id","status")
) WITH (fillfactor = 80);

CREATE FUNCTION "finding_days"("created_at" timestamptz, "due_at" timestamptz)
RETURNS TABLE ("clock" text, "day" timestamptz) LANGUAGE sql STABLE PARALLEL SAFE AS $$
  VALUES ('created_at', date_bin('1 day', created_at, 'epoch')), ('due_at', coalesce(date_bin('1 day', due_at, 'epoch'), 'infinity'))
$$;

INSERT INTO "day_tally"
SELECT "team_id", "clock", "day", coalesce("owner_id", ''), "status", count(*)
FROM "finding", finding_days("created_at", "due_at") GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5;

DROP TABLE "finding_host";
DROP FUNCTION "list_finding_hosts" CASCADE;

CREATE TABLE "endpoint_tally" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,
    "port" INTEGER NOT NULL,
    "count" INTEGER NOT NULL,
    "live_count" INTEGER NOT NULL,

    CONSTRAINT "endpoint_tally_pkey" PRIMARY KEY ("team_id","host","port")
) WITH (fillfactor = 80);

INSERT INTO "endpoint_tally"
SELECT "team_id", "host", "port", count(*), count(*) FILTER (WHERE "status" IN ('OPEN', 'TRIAGED', 'FIX_IN_PROGRESS'))
FROM "finding" GROUP BY 1, 2, 3;

DO $$
BEGIN
  CREATE INDEX "endpoint_tally_text_idx" ON "endpoint_tally" USING GIN ("host" gin_trgm_ops) WITH (gin_pending_list_limit = 1024);
EXCEPTION WHEN undefined_object THEN
  -- The migration before this one has said that pg_trgm cannot be used.
  NULL;
END $$;

-- Once for each statement, whichever code wrote it. Keys are taken in order, so two writers cannot deadlock.
CREATE OR REPLACE FUNCTION "tally_findings"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  keys CONSTANT text := $keys$
    team_id, coalesce(owner_id, '') AS owner_id, definition_id, severity, status, is_regression, host, port, created_at, due_at $keys$;
  gains CONSTANT text := format('SELECT %s, 1 AS step FROM added', keys);
  losses CONSTANT text := format('SELECT %s, -1 AS step FROM removed', keys);
BEGIN
  -- Most updates only note a sighting, and this test is planned just once.
  IF TG_OP = 'UPDATE' THEN
    IF NOT EXISTS (
      SELECT team_id, id, owner_id, definition_id, severity, status, is_regression, host, port, created_at, due_at FROM added
      EXCEPT SELECT team_id, id, owner_id, definition_id, severity, status, is_regression, host, port, created_at, due_at FROM removed)
    THEN RETURN NULL; END IF;
  END IF;
  EXECUTE format($tallies$
    WITH steps AS (%s), alike AS (
      SELECT team_id, owner_id, definition_id, severity, status, is_regression, sum(step) AS step
      FROM steps GROUP BY 1, 2, 3, 4, 5, 6 HAVING sum(step) <> 0
    ), by_both AS (
      INSERT INTO owner_definition_tally AS t SELECT * FROM alike ORDER BY 1, 2, 3, 4, 5, 6
      ON CONFLICT ON CONSTRAINT owner_definition_tally_pkey DO UPDATE SET count = t.count + excluded.count
    ), by_definition AS (
      INSERT INTO finding_tally AS t SELECT team_id, definition_id, severity, status, is_regression, sum(step)
      FROM alike GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 ORDER BY 1, 2, 3, 4, 5
      ON CONFLICT ON CONSTRAINT finding_tally_pkey DO UPDATE SET count = t.count + excluded.count
    ), by_owner AS (
      INSERT INTO owner_tally AS t SELECT team_id, owner_id, severity, status, is_regression, sum(step)
      FROM alike GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 ORDER BY 1, 2, 3, 4, 5
      ON CONFLICT ON CONSTRAINT owner_tally_pkey DO UPDATE SET count = t.count + excluded.count
    ), by_day AS (
      INSERT INTO day_tally AS t SELECT team_id, clock, day, owner_id, status, sum(step)
      FROM steps, finding_days(created_at, due_at) GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 ORDER BY 1, 2, 3, 4, 5
      ON CONFLICT ON CONSTRAINT day_tally_pkey DO UPDATE SET count = t.count + excluded.count
    )
    INSERT INTO endpoint_tally AS t SELECT * FROM (
      SELECT team_id, host, port, sum(step) AS step,
        coalesce(sum(step) FILTER (WHERE status IN ('OPEN', 'TRIAGED', 'FIX_IN_PROGRESS')), 0) AS live_step
      FROM steps GROUP BY 1, 2, 3) moved WHERE step <> 0 OR live_step <> 0 ORDER BY 1, 2, 3
    ON CONFLICT ON CONSTRAINT endpoint_tally_pkey DO UPDATE SET count = t.count + excluded.count, live_count = t.live_count + excluded.live_count
    $tallies$, CASE TG_OP WHEN 'INSERT' THEN gains WHEN 'DELETE' THEN losses ELSE gains || ' UNION ALL ' || losses END);
  RETURN NULL;
END $$;

-- The tallies now give what its other columns were for.
DROP INDEX "finding_owner_idx";
-- A digest tells rows apart by itself, and comparing the team's id first would take longer than all the rest.
DROP INDEX "finding_team_id_match_key_idx", "finding_team_id_check_key_idx";

ALTER TABLE "finding" ADD COLUMN "fix_logged_at" TIMESTAMPTZ(3);
UPDATE "finding" f SET "fix_logged_at" = logged."at"
FROM (SELECT "team_id", "finding_id", max("created_at") AS "at" FROM "finding_change" WHERE "event" = 'FIXED' GROUP BY 1, 2) logged
WHERE f."team_id" = logged."team_id" AND f."id" = logged."finding_id" AND f."status" = 'FIXED';

CREATE INDEX "finding_team_id_owner_id_status_due_at_idx" ON "finding"("team_id", "owner_id", "status", "due_at");
CREATE INDEX "finding_match_key_idx" ON "finding"("match_key");
CREATE INDEX "finding_check_key_idx" ON "finding"("check_key");
CREATE INDEX "finding_scanned_idx" ON "finding"("check_key") WHERE "resolution" = 'SCANNED';
CREATE INDEX "finding_fix_logged_idx" ON "finding"("team_id", "fix_logged_at") INCLUDE ("owner_id") WHERE "status" = 'FIXED';

-- The time to fix needs only this index.
DROP INDEX "episode_part_fixed_idx";
CREATE INDEX "episode_part_fixed_idx" ON "episode_part"("team_id", "ends_at") INCLUDE ("opened_at", "owner_id", "priority", "severity")
WHERE "closure" IN ('RETESTED', 'SCANNED', 'CLAIMED');

-- One statement inserts, updates and deletes parts, and mostly two of those touch none.
CREATE OR REPLACE FUNCTION "tally_episodes"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  gains CONSTANT text := 'SELECT *, 1 AS sign FROM added';
  losses CONSTANT text := 'SELECT *, -1 AS sign FROM removed';
BEGIN
  IF TG_OP <> 'INSERT' THEN
    IF NOT EXISTS (SELECT FROM removed) THEN RETURN NULL; END IF;
  END IF;
  EXECUTE format(
    'INSERT INTO episode_tally
     SELECT team_id, date_bin(''1 day'', s.at, ''epoch''), coalesce(owner_id, ''''), priority, severity, s.measure, sum(s.step * sign)
     FROM (%s) part, episode_steps(state, is_opening, starts_at, ends_at, closure, due_at) s
     GROUP BY 1, 2, 3, 4, 5, 6 HAVING sum(s.step * sign) <> 0 ORDER BY 1, 2, 3, 4, 5, 6
     ON CONFLICT (team_id, day, owner_id, priority, severity, measure) DO UPDATE SET step = episode_tally.step + excluded.step',
    CASE TG_OP WHEN 'INSERT' THEN gains WHEN 'DELETE' THEN losses ELSE gains || ' UNION ALL ' || losses END);
  RETURN NULL;
END $$;

-- With the team, it gives a team's own template before the public one without a sort.
DROP INDEX "template_key_idx";
CREATE INDEX "template_key_team_id_idx" ON "template"("key", "team_id");

CREATE INDEX "finding_change_regressed_idx" ON "finding_change"("team_id", "created_at") INCLUDE ("finding_id") WHERE "event" = 'REGRESSED';

-- It sees only the rows that a quicker test has let through. Costed as if it saw all, it led the planner from a plain scan.
ALTER FUNCTION "any_address_within" COST 1;
