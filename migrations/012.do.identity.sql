ALTER TABLE "finding"
  ADD COLUMN "match_key" UUID,
  ADD COLUMN "fuzzing_position" TEXT,
  ADD COLUMN "undated_matches" TEXT[] NOT NULL DEFAULT ARRAY[]::TEXT[];
-- For most findings the two are the same. A rewrite of the table is faster than an update of every row.
ALTER TABLE "finding" ALTER COLUMN "match_key" TYPE UUID USING "fingerprint", ALTER COLUMN "match_key" SET NOT NULL;
CREATE INDEX "finding_team_id_match_key_idx" ON "finding"("team_id", "match_key");

UPDATE "finding" f SET "fuzzing_position" = e."position"
FROM (
  SELECT DISTINCT ON ("team_id", "finding_id") "team_id", "finding_id", lower(btrim("details"->>'fuzzing_position')) AS "position"
  FROM "evidence" WHERE "details"->>'fuzzing_position' <> '' ORDER BY "team_id", "finding_id", "seen_at" DESC, "digest") e
WHERE (f."team_id", f."id") = (e."team_id", e."finding_id");

-- Evidence that bears a time within its own import may have had none, or one in the future.
UPDATE "finding" f SET "undated_matches" = e."digests"
FROM (
  SELECT e."team_id", e."finding_id", array_agg(DISTINCT e."digest"::text) AS "digests"
  FROM "evidence" e
  JOIN "scan_match" m ON (m."team_id", m."finding_id", m."seen_at") = (e."team_id", e."finding_id", e."seen_at")
  JOIN "import_receipt" r ON (r."team_id", r."scan_id") = (m."team_id", m."scan_id")
  WHERE e."origin" = 'IMPORT' AND e."seen_at" BETWEEN r."created_at" AND r."updated_at" GROUP BY 1, 2) e
WHERE (f."team_id", f."id") = (e."team_id", e."finding_id");

INSERT INTO "pending_upgrade" SELECT DISTINCT "team_id", 'finding identities' FROM "definition";
