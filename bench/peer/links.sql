-- The links that PostGraphile cannot see in the tables.
COMMENT ON TABLE finding IS E'@foreignKey (team_id, host, port) references asset (team_id, host, port)|@fieldName asset';
COMMENT ON TABLE asset IS E'@unique team_id,host,port';

CREATE FUNCTION finding_template(f finding) RETURNS template LANGUAGE sql STABLE AS $$
  SELECT * FROM template WHERE key = lower(f.template_slug) AND (team_id = f.team_id OR team_id IS NULL)
  ORDER BY team_id NULLS LAST LIMIT 1
$$;

CREATE FUNCTION finding_vulnerabilities(f finding) RETURNS SETOF vulnerability LANGUAGE sql STABLE AS $$
  SELECT v.* FROM definition d JOIN vulnerability v ON v.id = ANY(d.cve_ids)
  WHERE d.team_id = f.team_id AND d.id = f.definition_id
$$;
COMMENT ON FUNCTION finding_vulnerabilities IS E'@behavior +list -connection';
COMMENT ON COLUMN finding.first_seen_at IS E'@behavior +orderBy';
COMMENT ON COLUMN finding.id IS E'@behavior +orderBy';
