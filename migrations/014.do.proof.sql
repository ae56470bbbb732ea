CREATE TYPE "resolution" AS ENUM ('RETESTED', 'SCANNED', 'CLAIMED', 'GONE', 'NOT_SEEN', 'RETIRED');
CREATE TYPE "series_state" AS ENUM ('LAST', 'MORE', 'CHUNK', 'BROKEN');
ALTER TYPE "asset_change_kind" ADD VALUE 'RETIRED';

ALTER TABLE "finding"
  ADD COLUMN "resolution" "resolution",
  ADD COLUMN "missing_since" TIMESTAMPTZ(3),
  ADD COLUMN "absent_since" TIMESTAMPTZ(3),
  ADD COLUMN "absent_count" INTEGER,
  ADD COLUMN "verify_at" TIMESTAMPTZ(3);
ALTER TABLE "finding_change" ADD COLUMN "resolution" "resolution";
ALTER TABLE "asset" ADD COLUMN "retired_at" TIMESTAMPTZ(3);
ALTER TABLE "import_receipt" ADD COLUMN "missing" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "retest" ADD COLUMN "is_automatic" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "controls" JSONB;
ALTER TABLE "scan" ADD COLUMN "series" TEXT COLLATE "C", ADD COLUMN "series_state" "series_state";
ALTER TABLE "enumeration" ADD COLUMN "series" TEXT COLLATE "C", ADD COLUMN "series_state" "series_state";

CREATE TABLE "policy" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "is_auto_verify" BOOLEAN NOT NULL,
    "gone_after_hours" INTEGER NOT NULL,
    "close_after_missed_scans" INTEGER,

    CONSTRAINT "policy_pkey" PRIMARY KEY ("team_id")
);

CREATE TABLE "baseline" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "finding_id" TEXT COLLATE "C" NOT NULL,
    "page" JSONB NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "baseline_pkey" PRIMARY KEY ("team_id","finding_id")
);
ALTER TABLE "baseline" ADD CONSTRAINT "baseline_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TABLE "reached_endpoint" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,
    "port" INTEGER NOT NULL,
    "route" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "reached_endpoint_pkey" PRIMARY KEY ("team_id","host","port","route")
);

CREATE TABLE "series" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "kind" "import_kind" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "latest_run_id" TEXT COLLATE "C" NOT NULL,
    "latest_at" TIMESTAMPTZ(3),

    CONSTRAINT "series_pkey" PRIMARY KEY ("team_id","kind","name")
);

CREATE TABLE "series_member" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "kind" "import_kind" NOT NULL,
    "series" TEXT COLLATE "C" NOT NULL,
    "subject_id" TEXT COLLATE "C" NOT NULL,
    "missed_count" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "series_member_pkey" PRIMARY KEY ("team_id","kind","series","subject_id")
);

-- A fix that neither a retest nor an import made was a person's. Glacis's own scans have a receipt too.
UPDATE "finding_change" c SET "resolution" = (CASE
    WHEN c."retest_id" IS NOT NULL THEN 'RETESTED'
    WHEN c."receipt_id" IS NULL THEN 'CLAIMED'
    WHEN c."reason" = 'The target answered the check, and it no longer matches.'
      AND (c."team_id", c."receipt_id") NOT IN (SELECT "team_id", "receipt_id" FROM "execution") THEN 'SCANNED'
    ELSE 'RETESTED'
  END)::"resolution"
WHERE c."event" = 'FIXED';
UPDATE "finding" f SET "resolution" = coalesce(
    (SELECT c."resolution" FROM "finding_change" c
     WHERE c."team_id" = f."team_id" AND c."finding_id" = f."id" AND c."event" = 'FIXED' ORDER BY c."id" DESC LIMIT 1),
    'CLAIMED')
WHERE f."status" = 'FIXED';
UPDATE "finding" SET "verify_at" = coalesce("fixed_at", "updated_at") WHERE "resolution" = 'CLAIMED';

INSERT INTO "reached_endpoint"
SELECT DISTINCT f."team_id", f."host", f."port", r."tunnel_id"
FROM "retest" r JOIN "finding" f ON (f."team_id", f."id") = (r."team_id", r."finding_id")
WHERE r."is_decisive" AND r."verdict" = 'STILL_PRESENT' AND r."tunnel_id" IS NOT NULL;
-- A retest forgets its proxy, but only a direct one learns the address that answered.
INSERT INTO "reached_endpoint"
SELECT DISTINCT f."team_id", f."host", f."port", ''
FROM "retest" r JOIN "finding" f ON (f."team_id", f."id") = (r."team_id", r."finding_id")
WHERE r."is_decisive" AND r."verdict" = 'STILL_PRESENT' AND r."tunnel_id" IS NULL AND r."ip" IS NOT NULL;

CREATE INDEX "finding_team_id_check_key_idx" ON "finding"("team_id", "check_key");
CREATE INDEX "finding_verify_idx" ON "finding"("team_id", "verify_at") WHERE "verify_at" IS NOT NULL;
CREATE INDEX "finding_missing_idx" ON "finding"("team_id", "id") WHERE "missing_since" IS NOT NULL;
CREATE INDEX "retest_automatic_idx" ON "retest"("team_id") WHERE "is_automatic" AND "status" <> 'FINISHED';
CREATE INDEX "scan_series_idx" ON "scan"("team_id", "series") WHERE "series" IS NOT NULL;
CREATE INDEX "enumeration_series_idx" ON "enumeration"("team_id", "series") WHERE "series" IS NOT NULL;

INSERT INTO "pending_upgrade" SELECT DISTINCT "team_id", 'foreign sources' FROM "definition" WHERE "encoded_source" IS NOT NULL;
