-- Keys and hosts use the "C" collation: it is the fastest, and it sorts alike on every server.

CREATE SEQUENCE "finding_change_order";

CREATE TYPE "member_role" AS ENUM ('VIEWER', 'MEMBER', 'ADMIN');
CREATE TYPE "key_access" AS ENUM ('FULL', 'READ', 'UPLOAD');
CREATE TYPE "scope_kind" AS ENUM ('DOMAIN', 'CIDR');
CREATE TYPE "run_status" AS ENUM ('RUNNING', 'FINISHED', 'FAILED');
CREATE TYPE "import_kind" AS ENUM ('FINDINGS', 'ASSETS');
CREATE TYPE "asset_type" AS ENUM ('DNS', 'PORT', 'HTTP');
CREATE TYPE "severity" AS ENUM ('UNKNOWN', 'INFO', 'LOW', 'MEDIUM', 'HIGH', 'CRITICAL');
CREATE TYPE "finding_status" AS ENUM ('OPEN', 'TRIAGED', 'FIX_IN_PROGRESS', 'FIXED', 'FALSE_POSITIVE', 'DUPLICATE', 'ACCEPTED_RISK');
CREATE TYPE "verdict" AS ENUM ('STILL_PRESENT', 'NOT_REPRODUCED', 'INCONCLUSIVE', 'UNSUPPORTED');
CREATE TYPE "evidence_origin" AS ENUM ('IMPORT', 'SCAN', 'RETEST');
CREATE TYPE "change_kind" AS ENUM ('STATUS', 'SEVERITY', 'LABELS', 'TICKET');

CREATE TABLE "app_user" (
    "id" TEXT COLLATE "C" NOT NULL,
    "email" TEXT COLLATE "C" NOT NULL,
    "name" TEXT,
    "is_operator" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "app_user_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "team" (
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "team_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "api_key" (
    "id" TEXT COLLATE "C" NOT NULL,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "secret_hash" TEXT COLLATE "C" NOT NULL,
    "access" "key_access" NOT NULL,
    "pinned_team_id" TEXT COLLATE "C",
    "home_team_id" TEXT COLLATE "C",
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3),
    "revoked_at" TIMESTAMPTZ(3),

    CONSTRAINT "api_key_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "membership" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "role" "member_role" NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "membership_pkey" PRIMARY KEY ("team_id","user_id")
);

CREATE TABLE "scope_entry" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,
    "kind" "scope_kind" NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "scope_entry_pkey" PRIMARY KEY ("team_id","value")
);

CREATE TABLE "scan" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "status" "run_status" NOT NULL,
    "failure_reason" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "scan_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "enumeration" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "status" "run_status" NOT NULL,
    "failure_reason" TEXT,
    "is_standing" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "enumeration_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "import_receipt" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "kind" "import_kind" NOT NULL,
    "status" "run_status" NOT NULL,
    "failure_reason" TEXT,
    "warning" TEXT,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "scan_id" TEXT COLLATE "C",
    "enumeration_id" TEXT COLLATE "C",
    "read" INTEGER NOT NULL DEFAULT 0,
    "created" INTEGER NOT NULL DEFAULT 0,
    "updated" INTEGER NOT NULL DEFAULT 0,
    "unchanged" INTEGER NOT NULL DEFAULT 0,
    "skipped" INTEGER NOT NULL DEFAULT 0,
    "reopened" INTEGER NOT NULL DEFAULT 0,
    "fixed" INTEGER NOT NULL DEFAULT 0,
    "new_assets" INTEGER NOT NULL DEFAULT 0,
    "rejected_count" INTEGER NOT NULL DEFAULT 0,
    "rejected" JSONB NOT NULL DEFAULT '[]',
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "import_receipt_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "asset" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "number" SERIAL NOT NULL,
    "host" TEXT COLLATE "C" NOT NULL,
    "port" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "is_address" BOOLEAN NOT NULL,
    "type" "asset_type" NOT NULL,
    "last_tool" TEXT NOT NULL,
    "domain" TEXT,
    "scheme" TEXT,
    "ips" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "cnames" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "status_code" INTEGER,
    "chain_status_codes" INTEGER[] NOT NULL DEFAULT ARRAY[]::INTEGER[],
    "content_length" DOUBLE PRECISION,
    "title" TEXT,
    "webserver" TEXT,
    "method" TEXT,
    "redirect_location" TEXT,
    "technologies" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "technology_keys" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "technology_details" JSONB,
    "cpes" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "favicon" TEXT,
    "favicon_body" TEXT,
    "screenshot_path" TEXT,
    "body" TEXT,
    "cdn_name" TEXT,
    "asn" JSONB,
    "tls" JSONB,
    "sources" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "tool_details" JSONB NOT NULL DEFAULT '{}',
    "field_times" JSONB NOT NULL DEFAULT '{}',
    "labels" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "first_seen_at" TIMESTAMPTZ(3) NOT NULL,
    "last_seen_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "asset_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "enumeration_asset" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "enumeration_id" TEXT COLLATE "C" NOT NULL,
    "asset_id" TEXT COLLATE "C" NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,
    "receipt_id" TEXT COLLATE "C",

    CONSTRAINT "enumeration_asset_pkey" PRIMARY KEY ("team_id","enumeration_id","asset_id")
);

CREATE TABLE "definition" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" UUID NOT NULL,
    "slug" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "protocol" TEXT,
    "category" TEXT,
    "authors" TEXT[] NOT NULL,
    "tags" TEXT[] NOT NULL,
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
    "path" TEXT,
    "url" TEXT,
    "encoded_source" TEXT,
    "is_from_upload_key" BOOLEAN NOT NULL,

    CONSTRAINT "definition_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "finding" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "fingerprint" UUID NOT NULL,
    "check_key" UUID NOT NULL,
    "definition_id" UUID NOT NULL,
    "template_slug" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "severity" "severity" NOT NULL,
    "matcher_name" TEXT,
    "extractor_name" TEXT,
    "fuzzing_parameter" TEXT,
    "host" TEXT COLLATE "C" NOT NULL,
    "port" INTEGER NOT NULL,
    "path" TEXT,
    "target" TEXT NOT NULL,
    "status" "finding_status" NOT NULL,
    "is_regression" BOOLEAN NOT NULL,
    "fixed_at" TIMESTAMPTZ(3),
    "fixed_by_scan_id" TEXT COLLATE "C",
    "status_before_fix" "finding_status",
    "check_verdict" "verdict" NOT NULL,
    "check_reason" TEXT,
    "checked_at" TIMESTAMPTZ(3) NOT NULL,
    "labels" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[],
    "tickets" JSONB,
    "first_seen_at" TIMESTAMPTZ(3) NOT NULL,
    "last_seen_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "finding_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "evidence" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "finding_id" TEXT COLLATE "C" NOT NULL,
    "digest" UUID NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,
    "origin" "evidence_origin" NOT NULL,
    "matched_at" TEXT,
    "reported_host" TEXT,
    "reported_path" TEXT,
    "ip" TEXT,
    "extracted_results" TEXT[] NOT NULL,
    "matched_lines" INTEGER[] NOT NULL,
    "error" TEXT,
    "details" JSONB,
    "request" BYTEA,
    "response" BYTEA,
    "curl_command" BYTEA,

    CONSTRAINT "evidence_pkey" PRIMARY KEY ("team_id","finding_id","digest")
);

CREATE TABLE "scan_match" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "scan_id" TEXT COLLATE "C" NOT NULL,
    "finding_id" TEXT COLLATE "C" NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "scan_match_pkey" PRIMARY KEY ("team_id","scan_id","finding_id")
);

CREATE TABLE "scan_miss" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "scan_id" TEXT COLLATE "C" NOT NULL,
    "finding_id" TEXT COLLATE "C" NOT NULL,
    "receipt_id" TEXT COLLATE "C" NOT NULL,
    "verdict" "verdict" NOT NULL,
    "reason" TEXT NOT NULL,
    "checked_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "scan_miss_pkey" PRIMARY KEY ("team_id","scan_id","finding_id")
);

CREATE TABLE "finding_change" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL DEFAULT lpad((nextval('finding_change_order'::regclass))::text, 20, '0'::text),
    "finding_id" TEXT COLLATE "C" NOT NULL,
    "kind" "change_kind" NOT NULL,
    "old_value" TEXT,
    "new_value" TEXT,
    "reason" TEXT,
    "user_id" TEXT COLLATE "C",
    "receipt_id" TEXT COLLATE "C",
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "finding_change_pkey" PRIMARY KEY ("team_id","id")
);
CREATE UNIQUE INDEX "app_user_email_key" ON "app_user"("email");
CREATE UNIQUE INDEX "api_key_secret_hash_key" ON "api_key"("secret_hash");
CREATE INDEX "api_key_user_id_idx" ON "api_key"("user_id");
CREATE INDEX "membership_user_id_idx" ON "membership"("user_id");
CREATE INDEX "scan_team_id_created_at_id_idx" ON "scan"("team_id", "created_at", "id");
CREATE INDEX "enumeration_team_id_created_at_id_idx" ON "enumeration"("team_id", "created_at", "id");
CREATE INDEX "import_receipt_team_id_created_at_id_idx" ON "import_receipt"("team_id", "created_at", "id");
CREATE INDEX "import_receipt_team_id_scan_id_idx" ON "import_receipt"("team_id", "scan_id");
CREATE INDEX "import_receipt_team_id_enumeration_id_idx" ON "import_receipt"("team_id", "enumeration_id");
CREATE INDEX "asset_team_id_first_seen_at_id_idx" ON "asset"("team_id", "first_seen_at", "id");
CREATE INDEX "asset_team_id_port_idx" ON "asset"("team_id", "port");
CREATE INDEX "asset_technology_keys_idx" ON "asset" USING GIN ("technology_keys");
CREATE UNIQUE INDEX "asset_team_id_host_port_key" ON "asset"("team_id", "host", "port");
CREATE INDEX "enumeration_asset_team_id_asset_id_idx" ON "enumeration_asset"("team_id", "asset_id");
CREATE INDEX "finding_team_id_first_seen_at_id_idx" ON "finding"("team_id", "first_seen_at", "id");
CREATE INDEX "finding_team_id_severity_id_idx" ON "finding"("team_id", "severity", "id");
CREATE INDEX "finding_team_id_status_severity_definition_id_idx" ON "finding"("team_id", "status", "severity", "definition_id");
CREATE INDEX "finding_team_id_definition_id_status_idx" ON "finding"("team_id", "definition_id", "status");
CREATE INDEX "finding_team_id_host_port_idx" ON "finding"("team_id", "host", "port");
CREATE UNIQUE INDEX "finding_team_id_fingerprint_key" ON "finding"("team_id", "fingerprint");
CREATE INDEX "scan_match_team_id_finding_id_idx" ON "scan_match"("team_id", "finding_id");
CREATE INDEX "scan_miss_team_id_finding_id_idx" ON "scan_miss"("team_id", "finding_id");
CREATE INDEX "finding_change_team_id_finding_id_id_idx" ON "finding_change"("team_id", "finding_id", "id");
ALTER TABLE "api_key" ADD CONSTRAINT "api_key_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "api_key" ADD CONSTRAINT "api_key_pinned_team_id_fkey" FOREIGN KEY ("pinned_team_id") REFERENCES "team"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "membership" ADD CONSTRAINT "membership_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "team"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "membership" ADD CONSTRAINT "membership_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "scope_entry" ADD CONSTRAINT "scope_entry_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "team"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "scan" ADD CONSTRAINT "scan_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "team"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "enumeration" ADD CONSTRAINT "enumeration_team_id_fkey" FOREIGN KEY ("team_id") REFERENCES "team"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "import_receipt" ADD CONSTRAINT "import_receipt_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "import_receipt" ADD CONSTRAINT "import_receipt_team_id_scan_id_fkey" FOREIGN KEY ("team_id", "scan_id") REFERENCES "scan"("team_id", "id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "import_receipt" ADD CONSTRAINT "import_receipt_team_id_enumeration_id_fkey" FOREIGN KEY ("team_id", "enumeration_id") REFERENCES "enumeration"("team_id", "id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "enumeration_asset" ADD CONSTRAINT "enumeration_asset_team_id_enumeration_id_fkey" FOREIGN KEY ("team_id", "enumeration_id") REFERENCES "enumeration"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "enumeration_asset" ADD CONSTRAINT "enumeration_asset_team_id_asset_id_fkey" FOREIGN KEY ("team_id", "asset_id") REFERENCES "asset"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "finding" ADD CONSTRAINT "finding_team_id_definition_id_fkey" FOREIGN KEY ("team_id", "definition_id") REFERENCES "definition"("team_id", "id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "evidence" ADD CONSTRAINT "evidence_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "scan_match" ADD CONSTRAINT "scan_match_team_id_scan_id_fkey" FOREIGN KEY ("team_id", "scan_id") REFERENCES "scan"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "scan_match" ADD CONSTRAINT "scan_match_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "scan_miss" ADD CONSTRAINT "scan_miss_team_id_scan_id_fkey" FOREIGN KEY ("team_id", "scan_id") REFERENCES "scan"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "scan_miss" ADD CONSTRAINT "scan_miss_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "finding_change" ADD CONSTRAINT "finding_change_team_id_finding_id_fkey" FOREIGN KEY ("team_id", "finding_id") REFERENCES "finding"("team_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "finding_change" ADD CONSTRAINT "finding_change_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "app_user"("id") ON DELETE NO ACTION ON UPDATE CASCADE;
ALTER TABLE "finding_change" ADD CONSTRAINT "finding_change_team_id_receipt_id_fkey" FOREIGN KEY ("team_id", "receipt_id") REFERENCES "import_receipt"("team_id", "id") ON DELETE NO ACTION ON UPDATE CASCADE;

CREATE UNIQUE INDEX "enumeration_standing_key" ON "enumeration"("team_id") WHERE "is_standing";
CREATE INDEX "import_receipt_running_idx" ON "import_receipt"("updated_at") WHERE "status" = 'RUNNING';

-- Few rows have these, so their indexes cost an import next to nothing.
CREATE INDEX "finding_labelled_idx" ON "finding"("team_id") WHERE "labels" <> '{}';
CREATE INDEX "finding_ticketed_idx" ON "finding"("team_id") WHERE "tickets" IS NOT NULL;
CREATE INDEX "finding_regressed_idx" ON "finding"("team_id") WHERE "is_regression";
CREATE INDEX "asset_labelled_idx" ON "asset"("team_id") WHERE "labels" <> '{}';

-- Room on each page lets a repeated import move "last seen" without touching an index.
ALTER TABLE "finding" SET (fillfactor = 85);
ALTER TABLE "asset" SET (fillfactor = 85);

DO $$
BEGIN
  ALTER TABLE "evidence" ALTER "request" SET COMPRESSION lz4, ALTER "response" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  -- A server built without lz4 keeps its default method.
  NULL;
END $$;
