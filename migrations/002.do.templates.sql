CREATE TYPE "share_audience" AS ENUM ('UNLISTED', 'USERS', 'TEAMS');

ALTER TYPE "import_kind" ADD VALUE 'TEMPLATES';
ALTER TYPE "import_kind" ADD VALUE 'FEED';

CREATE TABLE "template" (
    "id" TEXT COLLATE "C" NOT NULL,
    "team_id" TEXT COLLATE "C",
    "key" TEXT COLLATE "C" NOT NULL,
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "severity" "severity",
    "protocol" TEXT NOT NULL,
    "directory" TEXT,
    "filename" TEXT,
    "category" TEXT,
    "authors" TEXT[] NOT NULL,
    "tags" TEXT[] NOT NULL,
    "vendor" TEXT,
    "product" TEXT,
    "description" TEXT,
    "impact" TEXT,
    "remediation" TEXT,
    "references" TEXT[] NOT NULL,
    "cve_ids" TEXT[] NOT NULL,
    "cwe_ids" TEXT[] NOT NULL,
    "cpe" TEXT,
    "cvss_vector" TEXT,
    "cvss_score" DOUBLE PRECISION,
    "epss_score" DOUBLE PRECISION,
    "epss_percentile" DOUBLE PRECISION,
    "metadata" JSONB,
    "ai_meta" JSONB,
    "release" TEXT,
    "digest" TEXT NOT NULL,
    "source" BYTEA NOT NULL,
    "name_words" TEXT COLLATE "C" NOT NULL,
    "words" TEXT COLLATE "C" NOT NULL,
    "is_from_upload_key" BOOLEAN NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "template_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "template_share" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "template_id" TEXT COLLATE "C" NOT NULL,
    "audience" "share_audience" NOT NULL,
    "emails" TEXT[] NOT NULL,
    "team_ids" TEXT[] NOT NULL,
    "ttl" TEXT,
    "expires_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "template_share_pkey" PRIMARY KEY ("team_id","id")
);

CREATE INDEX "template_key_idx" ON "template"("key");

CREATE INDEX "template_cve_ids_idx" ON "template" USING GIN ("cve_ids");

CREATE UNIQUE INDEX "template_team_id_id_key" ON "template"("team_id", "id");

CREATE UNIQUE INDEX "template_share_id_key" ON "template_share"("id");

CREATE UNIQUE INDEX "template_share_team_id_template_id_key" ON "template_share"("team_id", "template_id");

ALTER TABLE "template" ADD CONSTRAINT "template_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "team"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "template_share" ADD CONSTRAINT "template_share_team_id_template_id_fkey" FOREIGN KEY ("team_id", "template_id") REFERENCES "template"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- A plain unique key would take every public template's missing team for a different one.
CREATE UNIQUE INDEX "template_owner_key_key" ON "template"((coalesce("team_id", '')), "key");
CREATE INDEX "definition_key_idx" ON "definition"("team_id", (lower(left("slug", 201)) COLLATE "C"));
