ALTER TABLE "definition" ADD COLUMN "unused_since" TIMESTAMPTZ(3);
CREATE INDEX "definition_unused_idx" ON "definition"("unused_since") WHERE "unused_since" IS NOT NULL;

CREATE INDEX "finding_change_retest_idx" ON "finding_change"("team_id", "retest_id") WHERE "retest_id" IS NOT NULL;

CREATE TABLE "run_summary" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "run_id" TEXT COLLATE "C" NOT NULL,
    "figures" JSONB NOT NULL,
    "is_final" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "run_summary_pkey" PRIMARY KEY ("team_id","run_id")
);

-- A summary is dropped when anything that it counts changes, whichever code wrote it. The argument names the run's column.
CREATE FUNCTION "drop_summaries_of_links"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format(
    'DELETE FROM run_summary WHERE (team_id, run_id) IN (SELECT team_id, %I FROM links) AND (NOT is_final OR %L)',
    TG_ARGV[0], TG_OP = 'INSERT');
  RETURN NULL;
END $$;

CREATE TRIGGER "summary_insert" AFTER INSERT ON "scan_match" REFERENCING NEW TABLE AS "links"
FOR EACH STATEMENT EXECUTE FUNCTION "drop_summaries_of_links"('scan_id');
CREATE TRIGGER "summary_delete" AFTER DELETE ON "scan_match" REFERENCING OLD TABLE AS "links"
FOR EACH STATEMENT EXECUTE FUNCTION "drop_summaries_of_links"('scan_id');
CREATE TRIGGER "summary_insert" AFTER INSERT ON "enumeration_asset" REFERENCING NEW TABLE AS "links"
FOR EACH STATEMENT EXECUTE FUNCTION "drop_summaries_of_links"('enumeration_id');
CREATE TRIGGER "summary_delete" AFTER DELETE ON "enumeration_asset" REFERENCING OLD TABLE AS "links"
FOR EACH STATEMENT EXECUTE FUNCTION "drop_summaries_of_links"('enumeration_id');

CREATE FUNCTION "drop_summaries_of_finding"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM "run_summary" s WHERE s."team_id" = NEW."team_id" AND NOT s."is_final" AND EXISTS (
    SELECT FROM "scan_match" m WHERE m."team_id" = s."team_id" AND m."scan_id" = s."run_id" AND m."finding_id" = NEW."id");
  RETURN NULL;
END $$;

CREATE TRIGGER "summary_update" AFTER UPDATE OF "severity", "target", "template_slug" ON "finding" FOR EACH ROW
WHEN ((OLD."severity", OLD."target", OLD."template_slug") <> (NEW."severity", NEW."target", NEW."template_slug"))
EXECUTE FUNCTION "drop_summaries_of_finding"();

CREATE FUNCTION "drop_summaries_of_asset"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM "run_summary" s WHERE s."team_id" = NEW."team_id" AND EXISTS (
    SELECT FROM "enumeration_asset" e WHERE e."team_id" = s."team_id" AND e."enumeration_id" = s."run_id" AND e."asset_id" = NEW."id");
  RETURN NULL;
END $$;

CREATE TRIGGER "summary_update" AFTER UPDATE OF "domain" ON "asset" FOR EACH ROW
WHEN (OLD."domain" IS DISTINCT FROM NEW."domain") EXECUTE FUNCTION "drop_summaries_of_asset"();

-- A false empty page may have made an earlier sync pass over records.
UPDATE "feed" SET "sync_cursor" = NULL WHERE "kind" = 'NVD';
