-- The type is made anew, because a value that is added to one cannot be used in the same transaction.
ALTER TYPE "run_status" RENAME TO "former_run_status";
CREATE TYPE "run_status" AS ENUM ('RUNNING', 'FINISHED', 'FAILED', 'STOPPED');
DROP INDEX "import_receipt_running_idx";
ALTER TABLE "import_receipt" ALTER COLUMN "status" TYPE "run_status" USING "status"::text::"run_status";
ALTER TABLE "scan" ALTER COLUMN "status" TYPE "run_status" USING "status"::text::"run_status";
ALTER TABLE "enumeration" ALTER COLUMN "status" TYPE "run_status" USING "status"::text::"run_status";
DROP TYPE "former_run_status";
CREATE INDEX "import_receipt_running_idx" ON "import_receipt"("updated_at") WHERE "status" = 'RUNNING';
UPDATE "scan" SET "status" = 'STOPPED' WHERE "status" = 'FAILED' AND "failure_reason" = 'It was stopped.';
UPDATE "enumeration" SET "status" = 'STOPPED' WHERE "status" = 'FAILED' AND "failure_reason" = 'It was stopped.';

ALTER TABLE "enumeration" ADD COLUMN "tunnel_id" TEXT COLLATE "C";

ALTER TYPE "change_kind" ADD VALUE 'CREATED';
ALTER TYPE "webhook_event" ADD VALUE 'FINDING_REOPENED' AFTER 'FINDING_REGRESSED';

CREATE TYPE "finding_event" AS ENUM ('CREATED', 'FIXED', 'REGRESSED', 'REOPENED', 'DISMISSED');
ALTER TABLE "finding_change" ADD COLUMN "event" "finding_event";
UPDATE "finding_change" SET "event" = (CASE
    WHEN "new_value" = 'fixed' THEN 'FIXED'
    WHEN "new_value" NOT IN ('open', 'triaged', 'fix_in_progress') THEN 'DISMISSED'
    WHEN "old_value" = 'fixed' AND "reason" = 'It matched again after the fix.' THEN 'REGRESSED'
    WHEN "old_value" NOT IN ('open', 'triaged', 'fix_in_progress') THEN 'REOPENED'
  END)::"finding_event"
WHERE "kind" = 'STATUS';

-- A miss that a later, inconclusive check has hidden is still known from the fix that it made, or from its retest.
ALTER TABLE "finding" ADD COLUMN "missed_at" TIMESTAMPTZ(3);
UPDATE "finding" f SET "missed_at" = greatest(
    CASE WHEN f."check_verdict" = 'NOT_REPRODUCED' THEN f."checked_at" END,
    CASE WHEN f."status_before_fix" IS NOT NULL THEN f."fixed_at" END,
    (SELECT max(r."created_at") FROM "retest" r
     WHERE r."team_id" = f."team_id" AND r."finding_id" = f."id" AND r."is_decisive" AND r."verdict" = 'NOT_REPRODUCED'))
WHERE f."check_verdict" <> 'STILL_PRESENT';

-- An undated leak is told apart by its source. `fingerprintOf` in store-leaks.ts works out the same.
UPDATE "leak" SET "fingerprint" =
  left(encode(sha256(convert_to("fingerprint"::text || lower("source" COLLATE "C"), 'UTF8')), 'hex'), 32)::uuid
WHERE "logged_at" IS NULL AND "source" IS NOT NULL;

ALTER TABLE "audit_entry" ALTER COLUMN "user_id" DROP NOT NULL;
ALTER TABLE "execution" ALTER COLUMN "user_id" DROP NOT NULL;
ALTER TABLE "import_receipt" ALTER COLUMN "user_id" DROP NOT NULL;
ALTER TABLE "retest" ALTER COLUMN "user_id" DROP NOT NULL;

-- It also held the ids of retests and executions.
UPDATE "finding" f SET "fixed_by_scan_id" = NULL
WHERE "fixed_by_scan_id" IS NOT NULL AND NOT EXISTS (SELECT 1 FROM "scan" s WHERE s."team_id" = f."team_id" AND s."id" = f."fixed_by_scan_id");

-- A sync is a job now, and one that was under way has none.
ALTER TABLE "feed" DROP COLUMN "sync_id", DROP COLUMN "sync_lease_ends_at";
UPDATE "feed" SET "is_sync_wanted" = FALSE, "last_error" = 'An upgrade interrupted it. The next sync goes on from there.'
WHERE "is_sync_wanted";
