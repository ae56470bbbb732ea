CREATE TYPE "webhook_event" AS ENUM ('FINDING_CREATED', 'FINDING_FIXED', 'FINDING_REGRESSED', 'RETEST_FINISHED', 'SCAN_FINISHED', 'LEAK_CREATED');

CREATE TYPE "webhook_format" AS ENUM ('JSON', 'SLACK');

CREATE TYPE "delivery_status" AS ENUM ('GATHERING', 'SENDING', 'DELIVERED', 'FAILED');

CREATE TABLE "webhook" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "secret" TEXT,
    "format" "webhook_format" NOT NULL,
    "events" "webhook_event"[] NOT NULL,
    "severities" "severity"[] NOT NULL,
    "priorities" INTEGER[] NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "webhook_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "webhook_delivery" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "webhook_id" TEXT COLLATE "C" NOT NULL,
    "event" "webhook_event" NOT NULL,
    "receipt_id" TEXT COLLATE "C",
    "count" INTEGER NOT NULL,
    "items" JSONB NOT NULL,
    "status" "delivery_status" NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "response_status" INTEGER,
    "failure" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "attempted_at" TIMESTAMPTZ(3),

    CONSTRAINT "webhook_delivery_pkey" PRIMARY KEY ("team_id","id")
);

CREATE INDEX "webhook_delivery_team_id_webhook_id_status_idx" ON "webhook_delivery"("team_id", "webhook_id", "status");

ALTER TABLE "webhook_delivery" ADD CONSTRAINT "webhook_delivery_team_id_webhook_id_fkey" FOREIGN KEY ("team_id", "webhook_id") REFERENCES "webhook"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
