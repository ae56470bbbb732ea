CREATE TYPE "leak_status" AS ENUM ('UNFIXED', 'FIXED');

ALTER TYPE "import_kind" ADD VALUE 'LEAKS';

CREATE TABLE "leak" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "fingerprint" UUID NOT NULL,
    "username" TEXT NOT NULL,
    "login_domain" TEXT COLLATE "C",
    "url" TEXT,
    "url_host" TEXT COLLATE "C",
    "url_port" INTEGER,
    "has_password" BOOLEAN NOT NULL,
    "device_key" TEXT,
    "device_ip" TEXT,
    "hardware_id" TEXT COLLATE "C",
    "hostname" TEXT,
    "host_username" TEXT,
    "os" TEXT,
    "malware_path" TEXT,
    "country" TEXT,
    "source" TEXT,
    "logged_at" TIMESTAMPTZ(3),
    "status" "leak_status" NOT NULL,
    "fixed_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "leak_pkey" PRIMARY KEY ("team_id","id")
);

CREATE TABLE "audit_entry" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "action" TEXT NOT NULL,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "key_id" TEXT COLLATE "C",
    "details" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "audit_entry_pkey" PRIMARY KEY ("team_id","id")
);

CREATE INDEX "leak_team_id_created_at_id_idx" ON "leak"("team_id", "created_at", "id");

CREATE INDEX "leak_team_id_url_host_idx" ON "leak"("team_id", "url_host");

CREATE INDEX "leak_team_id_login_domain_idx" ON "leak"("team_id", "login_domain");

CREATE UNIQUE INDEX "leak_team_id_fingerprint_key" ON "leak"("team_id", "fingerprint");

CREATE INDEX "audit_entry_team_id_created_at_id_idx" ON "audit_entry"("team_id", "created_at", "id");
