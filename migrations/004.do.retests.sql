CREATE TYPE "retest_status" AS ENUM ('QUEUED', 'RUNNING', 'FINISHED');

ALTER TABLE "finding" ADD COLUMN "tunnel_id" TEXT COLLATE "C";

ALTER TABLE "finding_change" ADD COLUMN "retest_id" TEXT COLLATE "C";

ALTER TABLE "scan" ADD COLUMN "is_standing" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "tunnel" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "checked_at" TIMESTAMPTZ(3),
    "check_failure" TEXT,

    CONSTRAINT "tunnel_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "retest" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "finding_id" TEXT COLLATE "C",
    "is_decisive" BOOLEAN NOT NULL,
    "request_key" UUID NOT NULL,
    "status" "retest_status" NOT NULL,
    "target" TEXT NOT NULL,
    "template_slug" TEXT COLLATE "C" NOT NULL,
    "template_path" TEXT,
    "template_url" TEXT,
    "source" BYTEA,
    "allows_intrusive" BOOLEAN NOT NULL,
    "tunnel_id" TEXT COLLATE "C",
    "proxy_url" TEXT,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "verdict" "verdict",
    "reason" TEXT,
    "request_count" INTEGER,
    "duration_ms" INTEGER,
    "matcher_name" TEXT,
    "extractor_name" TEXT,
    "matched_at" TEXT,
    "ip" TEXT,
    "extracted_results" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[] NOT NULL,
    "request" BYTEA,
    "response" BYTEA,
    "curl_command" BYTEA,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "retest_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "job_runner" (
    "id" TEXT COLLATE "C" NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "job_runner_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "retest_team_id_created_at_id_idx" ON "retest"("team_id", "created_at", "id");

CREATE INDEX "retest_team_id_finding_id_idx" ON "retest"("team_id", "finding_id");

ALTER TABLE "retest" ADD CONSTRAINT "retest_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "retest" ADD CONSTRAINT "retest_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE UNIQUE INDEX "scan_standing_key" ON "scan"("team_id") WHERE "is_standing";
CREATE INDEX "retest_pending_idx" ON "retest"("team_id", "request_key") WHERE "status" <> 'FINISHED';
CREATE INDEX "retest_finished_idx" ON "retest"("team_id", "finished_at") WHERE "finished_at" IS NOT NULL;

-- One event for each statement, however many findings it changed, and whichever code wrote it.
CREATE FUNCTION "announce_finding_changes"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_notify('glacis', "team_id" || ' finding-change') FROM (SELECT DISTINCT "team_id" FROM "added") "teams";
  RETURN NULL;
END $$;

CREATE TRIGGER "announce" AFTER INSERT ON "finding_change" REFERENCING NEW TABLE AS "added"
FOR EACH STATEMENT EXECUTE FUNCTION "announce_finding_changes"();
