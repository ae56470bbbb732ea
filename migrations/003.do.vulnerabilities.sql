CREATE TYPE "feed_kind" AS ENUM ('NVD', 'CVE_LIST', 'KEV', 'EPSS', 'SUPPLEMENT', 'TEMPLATES');

CREATE TYPE "vulnerability_status" AS ENUM ('NEW', 'UNCONFIRMED', 'CONFIRMED', 'MODIFIED', 'REJECTED', 'UNKNOWN');

CREATE TABLE "feed" (
    "kind" "feed_kind" NOT NULL,
    "released_at" TIMESTAMPTZ(3),
    "loaded_at" TIMESTAMPTZ(3),
    "is_sync_wanted" BOOLEAN NOT NULL DEFAULT false,
    "sync_started_at" TIMESTAMPTZ(3),
    "synced_at" TIMESTAMPTZ(3),
    "sync_lease_ends_at" TIMESTAMPTZ(3),
    "sync_id" TEXT,
    "sync_cursor" JSONB,
    "sync_message" TEXT,
    "last_error" TEXT,

    CONSTRAINT "feed_pkey" PRIMARY KEY ("kind")
);

CREATE TABLE "vulnerability" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT,
    "description" TEXT,
    "impact" TEXT,
    "remediation" TEXT,
    "vendor" TEXT,
    "product" TEXT,
    "assignee" TEXT,
    "status" "vulnerability_status",
    "severity" "severity" NOT NULL DEFAULT 'UNKNOWN',
    "cvss_score" DOUBLE PRECISION,
    "cvss_vector" TEXT,
    "epss_score" DOUBLE PRECISION,
    "epss_percentile" DOUBLE PRECISION,
    "epss_scored_at" TIMESTAMPTZ(3),
    "is_kev" BOOLEAN NOT NULL DEFAULT false,
    "kev_entries" JSONB NOT NULL DEFAULT '[]',
    "published_at" TIMESTAMPTZ(3),
    "modified_at" TIMESTAMPTZ(3),
    "weaknesses" JSONB NOT NULL DEFAULT '[]',
    "citations" JSONB NOT NULL DEFAULT '[]',
    "exploits" JSONB NOT NULL DEFAULT '[]',
    "exploit_count" INTEGER,
    "has_exploit" BOOLEAN,
    "has_patch" BOOLEAN,
    "is_remote" BOOLEAN,
    "products" JSONB NOT NULL DEFAULT '[]',
    "supplement" JSONB,
    "words" TEXT COLLATE "C" NOT NULL DEFAULT '',

    CONSTRAINT "vulnerability_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "vulnerability_source" (
    "vulnerability_id" TEXT COLLATE "C" NOT NULL,
    "feed" "feed_kind" NOT NULL,
    "dated_at" TIMESTAMPTZ(3) NOT NULL,
    "facts" JSONB NOT NULL,

    CONSTRAINT "vulnerability_source_pkey" PRIMARY KEY ("vulnerability_id","feed")
);

ALTER TABLE "vulnerability_source" ADD CONSTRAINT "vulnerability_source_vulnerability_id_fkey" FOREIGN KEY ("vulnerability_id") REFERENCES "vulnerability"("id") ON DELETE CASCADE ON UPDATE CASCADE;

INSERT INTO "feed" ("kind") SELECT unnest(enum_range(NULL::"feed_kind"));

CREATE INDEX "vulnerability_published_idx" ON "vulnerability"((coalesce("published_at", '-infinity')), "id");
CREATE INDEX "vulnerability_kev_idx" ON "vulnerability"("id") WHERE "is_kev";
