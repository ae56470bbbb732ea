ALTER TABLE "asset"
  ADD COLUMN "unicode_name" TEXT,
  ADD COLUMN "other_certificates" JSONB,
  ADD COLUMN "services" JSONB,
  ADD COLUMN "missing_since" TIMESTAMPTZ(3);

ALTER TYPE "asset_change_kind" ADD VALUE 'SERVICES';
ALTER TYPE "asset_change_kind" ADD VALUE 'MISSING';
ALTER TYPE "asset_change_kind" ADD VALUE 'RETURNED';

-- The last service that nmap or naabu reported is known from their details. A web service is on TCP.
UPDATE "asset" a SET "services" =
  CASE WHEN s."transport" <> 'TCP' AND a."type" = 'HTTP' THEN '[{"transport": "TCP"}]' ELSE '[]' END::jsonb
  || jsonb_strip_nulls(jsonb_build_object('transport', s."transport", 'product', s."product", 'version', s."version",
       'name', CASE WHEN s."product" IS NOT NULL THEN s."name" END))
FROM (
  SELECT "team_id", "id", upper(d->>'protocol') AS "transport", d->>'product' AS "product", d->>'version' AS "version",
    coalesce(d->>'service', d->>'name') AS "name"
  FROM "asset", coalesce("tool_details"->'nmap', "tool_details"->'naabu') d WHERE "port" <> 0) s
WHERE (a."team_id", a."id") = (s."team_id", s."id")
  AND (s."transport" IN ('UDP', 'SCTP') OR (s."transport" = 'TCP' AND s."product" IS NOT NULL));

-- A name's only address may be one of several, to which the rest of its run must still be able to add.
UPDATE "asset" SET "field_times" = ("field_times" - 'ips') || jsonb_build_object('ips ' || "ips"[1], "field_times"->'ips')
WHERE cardinality("ips") = 1 AND "field_times" ? 'ips';

-- The page of another path gives way to the next probe of the root, however old.
UPDATE "asset" SET "field_times" = "field_times" || jsonb_build_object('sideProbe', "field_times"->'statusCode')
WHERE "tool_details"->'httpx'->>'url' ~ '^[a-zA-Z]+://[^/?#]*/[^?#]'
  AND "field_times"->'statusCode' = "field_times"->'details.httpx';

-- A template whose id is a CVE checks for that CVE, and nothing but a CVE is one.
CREATE FUNCTION "right_cve_ids"("slug" text, "ids" text[]) RETURNS text[] LANGUAGE sql RETURN ARRAY(
  SELECT "id" FROM unnest(CASE WHEN upper("slug") COLLATE "default" = ANY("ids") THEN "ids" ELSE upper("slug") COLLATE "default" || "ids" END)
    WITH ORDINALITY listed ("id", "place")
  WHERE "id" ~ '^CVE-[0-9]{4}-[0-9]+$' ORDER BY "place");
CREATE FUNCTION "right_cwe_ids"("cwe_ids" text[], "ids" text[]) RETURNS text[] LANGUAGE sql RETURN "cwe_ids" || ARRAY(
  SELECT "id" FROM unnest("ids") "id" WHERE "id" ~ '^CWE-[0-9]+$' AND "id" <> ALL("cwe_ids"));
UPDATE "definition" SET "cve_ids" = "right_cve_ids"("slug", "cve_ids"), "cwe_ids" = "right_cwe_ids"("cwe_ids", "cve_ids")
WHERE "cve_ids" <> "right_cve_ids"("slug", "cve_ids");
UPDATE "template" SET "cve_ids" = "right_cve_ids"("slug", "cve_ids"), "cwe_ids" = "right_cwe_ids"("cwe_ids", "cve_ids")
WHERE "cve_ids" <> "right_cve_ids"("slug", "cve_ids");
DROP FUNCTION "right_cve_ids", "right_cwe_ids";

-- Affected versions are worked out as a record is read, so the next sync reads these feeds whole.
UPDATE "feed" SET "sync_cursor" = NULL WHERE "kind" IN ('NVD', 'CVE_LIST');

CREATE TABLE "pending_upgrade" (
    "team_id" TEXT COLLATE "C" NOT NULL,
    "step" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "pending_upgrade_pkey" PRIMARY KEY ("team_id","step")
);
INSERT INTO "pending_upgrade" SELECT DISTINCT "team_id", 'unicode names' FROM "asset" WHERE "host" LIKE '%xn--%';
