-- A function, because a subquery in its place would keep a statement from running in parallel.
-- An address may end in an IPv6 zone, which `inet` refuses.
CREATE FUNCTION any_address_within(addresses text[], ranges inet[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE address text;
BEGIN
  FOREACH address IN ARRAY addresses LOOP
    IF split_part(address, '%', 1)::inet <<= ANY(ranges) THEN RETURN TRUE; END IF;
  END LOOP;
  RETURN FALSE;
END $$;
