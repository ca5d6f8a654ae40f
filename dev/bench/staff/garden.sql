-- What a collector with a garden adds. Every cluster has 20 events, and two forced upgrades within 200 days.
UPDATE fleetview.gardener_shoots
SET facts = facts || '{"purpose": "production", "report": {"operation": {"type": "Reconcile", "state": "Succeeded", "description": "Shoot cluster has been successfully reconciled."}},
                       "workers": [{"name": "a", "image": "gardenlinux", "image_version": "1877.2.0"}, {"name": "b", "image": "gardenlinux", "image_version": "1877.2.0"}]}';

UPDATE fleetview.cluster_snapshots s
SET kubelet_versions = ARRAY[c.shoot_version],
    node_facts = jsonb_build_object('cordoned', 0, 'under_pressure', 0,
        'kubelets', jsonb_build_array(jsonb_build_object('value', c.shoot_version, 'nodes', s.nodes)),
        'systems', jsonb_build_array(jsonb_build_object('value', 'Garden Linux 1877.2', 'nodes', s.nodes)),
        'machine_types', jsonb_build_array(jsonb_build_object('value', 'm5.xlarge', 'nodes', s.nodes)))
FROM fleetview.clusters c WHERE c.id = s.cluster_id AND c.shoot_version IS NOT NULL AND s.nodes IS NOT NULL;

UPDATE fleetview.clusters SET cause = ('{nodes,api_server,control_plane,operation_failed,system_components}'::text[])[1 + number % 5]
WHERE status IN ('error', 'unhealthy');

-- Every cluster has ten labels, and fails a twentieth of the checks.
TRUNCATE fleetview.cluster_tags, fleetview.cluster_checks;
INSERT INTO fleetview.cluster_tags (cluster_id, began, tags)
SELECT id, 'epoch', jsonb_build_object('provider', 'aws', 'purpose', ('{production,development}'::text[])[1 + number % 2], 'contact', 'ops@example.com',
       'cost_object', 'CC-' || left(organization_id::text, 2), 'labels', (SELECT jsonb_object_agg('label-' || n, 'value-' || number % n) FROM generate_series(1, 10) AS n))
FROM fleetview.clusters;

INSERT INTO fleetview.cluster_checks (cluster_id, digest, outcomes, stale_outcomes, results)
SELECT id, 0, jsonb_object_agg(name, outcome), jsonb_object_agg(name, outcome),
       jsonb_agg(jsonb_build_object('name', name, 'outcome', outcome, 'evidence', 'This line says what the check has found.'))
FROM (SELECT c.id, n.name, CASE WHEN random() < 0.05 THEN 'failing' ELSE 'passing' END AS outcome
      FROM fleetview.clusters c, jsonb_array_elements_text($1) AS n (name)) AS judged
GROUP BY id;

INSERT INTO fleetview.events (happened, kind, cluster_id, organization_id, from_value, to_value, message)
SELECT now() - random() * interval '80 days', 'status', id, organization_id, 'running', 'unhealthy', 'A node is not ready.'
FROM fleetview.clusters, generate_series(1, 20);

INSERT INTO fleetview.forced_upgrades (
    cluster_id, component, worker, image, from_version, to_version, expires, window_start, window_end, minor, due, digest)
SELECT id, component, worker, '', '1.33.4', '1.34.1', due, due, due, true, due, 0
FROM (SELECT id, now() + random() * interval '200 days' AS due FROM fleetview.clusters) AS c,
     (VALUES ('kubernetes', ''), ('machine-image', 'a')) AS parts (component, worker);

INSERT INTO fleetview.garden_readings SELECT unnest('{shoots,seeds,cloudprofiles,namespacedcloudprofiles}'::text[]), '', false;
