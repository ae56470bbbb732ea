ALTER TABLE "pending_upgrade" ADD COLUMN "position" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[];

INSERT INTO "pending_upgrade" ("team_id", "step")
SELECT "id", "step" FROM "team", unnest(ARRAY['masking of evidence', 'masking of retests', 'masking of urls']) "step";

ALTER TABLE "definition" ADD COLUMN "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT 'epoch';
ALTER TABLE "definition" ALTER COLUMN "created_at" SET DEFAULT CURRENT_TIMESTAMP;
ALTER TABLE "template" ADD COLUMN "is_awaiting_acceptance" BOOLEAN NOT NULL DEFAULT false;
