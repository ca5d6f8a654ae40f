-- All that the public API's role can learn. It has no grant on any table or view.
--
-- The function runs with its owner's rights, so every name in it is qualified and
-- pg_temp comes last: nothing that the caller creates can stand in for one of them.

CREATE FUNCTION tenant.platform_overview()
    RETURNS TABLE (name text, alias text, clusters integer, projects integer, namespaces integer)
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp
    AS $$
SELECT o.name::pg_catalog.text,
       coalesce(o.alias, '')::pg_catalog.text,
       pg_catalog.count(DISTINCT c.id)::integer,
       pg_catalog.count(DISTINCT p.id)::integer,
       pg_catalog.count(n.id)::integer
FROM tenant.organizations o
LEFT JOIN tenant.clusters c ON c.organization_id = o.id AND c.deleted IS NULL
LEFT JOIN tenant.projects p ON p.cluster_id = c.id AND p.deleted IS NULL
LEFT JOIN tenant.namespaces n ON n.project_id = p.id AND n.deleted IS NULL
WHERE o.listed_publicly AND o.deleted IS NULL AND o.id <> tenant.system_organization_id()
GROUP BY o.id, o.name, o.alias
$$;
REVOKE ALL ON FUNCTION tenant.platform_overview() FROM PUBLIC;
GRANT EXECUTE ON FUNCTION tenant.platform_overview() TO fun_platform_public_api;
