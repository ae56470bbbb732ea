CREATE SEQUENCE "asset_change_order";

CREATE TYPE "asset_change_kind" AS ENUM ('NEW', 'TITLE', 'STATUS_CODE', 'WEBSERVER', 'TECHNOLOGIES', 'CERTIFICATE', 'ADDRESSES', 'CNAMES');

CREATE TYPE "execution_status" AS ENUM ('RUNNING', 'FINISHED', 'STOPPED', 'FAILED');

CREATE TYPE "frequency" AS ENUM ('HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'CUSTOM');

ALTER TABLE "scan" ADD COLUMN     "plan" JSONB;

CREATE TABLE "asset_group" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "filter" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "asset_group_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "asset_change" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL DEFAULT lpad((nextval('asset_change_order'::regclass))::text, 20, '0'::text),
    "asset_id" TEXT COLLATE "C" NOT NULL,
    "kind" "asset_change_kind" NOT NULL,
    "old_value" TEXT,
    "new_value" TEXT,
    "tool" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "asset_change_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "execution" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "scan_id" TEXT COLLATE "C",
    "enumeration_id" TEXT COLLATE "C",
    "receipt_id" TEXT COLLATE "C" NOT NULL,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "is_scheduled" BOOLEAN NOT NULL,
    "status" "execution_status" NOT NULL,
    "failure_reason" TEXT,
    "template_ids" TEXT[] NOT NULL,
    "subject_count" INTEGER NOT NULL,
    "check_count" INTEGER NOT NULL,
    "done_count" INTEGER NOT NULL DEFAULT 0,
    "matched_count" INTEGER NOT NULL DEFAULT 0,
    "inconclusive_count" INTEGER NOT NULL DEFAULT 0,
    "problems" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "execution_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "execution_subject" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "execution_id" TEXT COLLATE "C" NOT NULL,
    "position" INTEGER NOT NULL,
    "subject" TEXT NOT NULL,

    CONSTRAINT "execution_subject_pkey" PRIMARY KEY ("team_id","execution_id","position")
);

CREATE TABLE "schedule" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "scan_id" TEXT COLLATE "C",
    "enumeration_id" TEXT COLLATE "C",
    "user_id" TEXT COLLATE "C" NOT NULL,
    "frequency" "frequency" NOT NULL,
    "starts_at" TIMESTAMPTZ(3) NOT NULL,
    "every_hours" INTEGER,
    "weekdays" INTEGER[] NOT NULL,
    "last_run_at" TIMESTAMPTZ(3),
    "next_run_at" TIMESTAMPTZ(3) NOT NULL,
    "last_failure" TEXT,

    CONSTRAINT "schedule_pkey" PRIMARY KEY ("team_id","id")
);

CREATE INDEX "asset_change_team_id_asset_id_id_idx" ON "asset_change"("team_id", "asset_id", "id");

CREATE INDEX "execution_team_id_scan_id_id_idx" ON "execution"("team_id", "scan_id", "id");

CREATE INDEX "execution_team_id_enumeration_id_id_idx" ON "execution"("team_id", "enumeration_id", "id");

CREATE INDEX "schedule_next_run_at_idx" ON "schedule"("next_run_at");

CREATE UNIQUE INDEX "schedule_team_id_scan_id_key" ON "schedule"("team_id", "scan_id");

CREATE UNIQUE INDEX "schedule_team_id_enumeration_id_key" ON "schedule"("team_id", "enumeration_id");

ALTER TABLE "asset_change" ADD CONSTRAINT "asset_change_team_id_asset_id_fkey" FOREIGN KEY ("team_id", "asset_id") REFERENCES "asset"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "execution" ADD CONSTRAINT "execution_team_id_scan_id_fkey" FOREIGN KEY ("team_id", "scan_id") REFERENCES "scan"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "execution" ADD CONSTRAINT "execution_team_id_enumeration_id_fkey" FOREIGN KEY ("team_id", "enumeration_id") REFERENCES "enumeration"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "execution_subject" ADD CONSTRAINT "execution_subject_team_id_execution_id_fkey" FOREIGN KEY ("team_id", "execution_id") REFERENCES "execution"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "schedule" ADD CONSTRAINT "schedule_team_id_scan_id_fkey" FOREIGN KEY ("team_id", "scan_id") REFERENCES "scan"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "schedule" ADD CONSTRAINT "schedule_team_id_enumeration_id_fkey" FOREIGN KEY ("team_id", "enumeration_id") REFERENCES "enumeration"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE UNIQUE INDEX "execution_running_key" ON "execution"("team_id", coalesce("scan_id", "enumeration_id")) WHERE "status" = 'RUNNING';

INSERT INTO "asset_change" ("team_id", "asset_id", "kind", "new_value", "tool", "created_at")
SELECT "team_id", "id", 'NEW', "name", "last_tool", "created_at" FROM "asset" ORDER BY "created_at";
