ALTER TABLE "vulnerability" ADD COLUMN "kev_learned_at" TIMESTAMPTZ(3);

ALTER TABLE "asset" ADD COLUMN "technology_names" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[];
UPDATE "asset" SET "technology_names" = ARRAY(
  SELECT min("name" COLLATE "C") FROM (SELECT regexp_replace(unnest("technologies"), ':[^:]*$', '') AS "name") "names"
  WHERE "name" <> '' GROUP BY lower("name") ORDER BY 1)
WHERE "technologies" <> '{}';

CREATE TABLE "finding_tally" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "definition_id" UUID NOT NULL,
    "severity" "severity" NOT NULL,
    "status" "finding_status" NOT NULL,
    "is_regression" BOOLEAN NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "finding_tally_pkey" PRIMARY KEY ("team_id","definition_id","severity","status","is_regression")
) WITH (fillfactor = 70);

INSERT INTO "finding_tally"
SELECT "team_id", "definition_id", "severity", "status", "is_regression", count(*) FROM "finding" GROUP BY 1, 2, 3, 4, 5;

-- Once for each statement, whichever code wrote it. Keys are taken in order, so two writers cannot deadlock.
CREATE FUNCTION "tally_findings"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  keys CONSTANT text := 'team_id, definition_id, severity, status, is_regression';
  gains CONSTANT text := format('SELECT %s, 1 AS step FROM added', keys);
  losses CONSTANT text := format('SELECT %s, -1 AS step FROM removed', keys);
BEGIN
  EXECUTE format(
    'INSERT INTO finding_tally SELECT %1$s, sum(step) FROM (%2$s) steps GROUP BY %1$s HAVING sum(step) <> 0 ORDER BY %1$s
     ON CONFLICT (%1$s) DO UPDATE SET count = finding_tally.count + excluded.count',
    keys, CASE TG_OP WHEN 'INSERT' THEN gains WHEN 'DELETE' THEN losses ELSE gains || ' UNION ALL ' || losses END);
  RETURN NULL;
END $$;

CREATE TRIGGER "tally_insert" AFTER INSERT ON "finding" REFERENCING NEW TABLE AS "added"
FOR EACH STATEMENT EXECUTE FUNCTION "tally_findings"();
CREATE TRIGGER "tally_update" AFTER UPDATE ON "finding" REFERENCING OLD TABLE AS "removed" NEW TABLE AS "added"
FOR EACH STATEMENT EXECUTE FUNCTION "tally_findings"();
CREATE TRIGGER "tally_delete" AFTER DELETE ON "finding" REFERENCING OLD TABLE AS "removed"
FOR EACH STATEMENT EXECUTE FUNCTION "tally_findings"();

DROP INDEX "finding_team_id_status_severity_definition_id_idx";
DROP INDEX "finding_team_id_definition_id_status_idx";
DROP INDEX "finding_team_id_host_port_idx";
CREATE INDEX "finding_team_id_definition_id_severity_id_idx" ON "finding"("team_id", "definition_id", "severity", "id");
CREATE INDEX "finding_team_id_host_port_status_idx" ON "finding"("team_id", "host", "port", "status");
CREATE INDEX "finding_team_id_status_id_idx" ON "finding"("team_id", "status", "id");
CREATE INDEX "finding_team_id_port_id_idx" ON "finding"("team_id", "port", "id");
CREATE INDEX "finding_team_id_last_seen_at_id_idx" ON "finding"("team_id", "last_seen_at", "id");
CREATE INDEX "finding_team_id_updated_at_id_idx" ON "finding"("team_id", "updated_at", "id");
CREATE INDEX "scan_match_team_id_scan_id_seen_at_idx" ON "scan_match"("team_id", "scan_id", "seen_at");

-- Backwards, a domain is a prefix. The host itself is there so that a count needs only the index.
CREATE INDEX "finding_domain_idx" ON "finding"("team_id", reverse('.' || "host"), "host");
CREATE INDEX "leak_logged_idx" ON "leak"("team_id", (coalesce("logged_at", '-infinity')), "id") INCLUDE ("logged_at");

-- Cut, since a login may be longer than an index entry can be.
CREATE INDEX "leak_login_idx" ON "leak"("team_id", (left(lower("username"), 200) COLLATE "C"));
