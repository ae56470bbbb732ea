CREATE TABLE "pause" (
    "backup_made_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "pause_pkey" PRIMARY KEY ("backup_made_at")
);

CREATE TABLE "replica" (
    "id" TEXT COLLATE "C" NOT NULL,
    "hosts" TEXT[],
    "port" INTEGER NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "replica_pkey" PRIMARY KEY ("id")
);
