# Only the leading collector exports the fleet's gauges and the heartbeats. max() covers the moment of a
# handover, when the old leader's series and the new one's may both be there.
groups:
  - name: fleetview
    rules:
      - alert: FleetviewCollectorAbsent
        expr: absent(fleetview_heartbeat_overdue)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: No Fleetview collector is reporting.
          description: No replica runs, leads, reaches the database, or is scraped. The other Fleetview alerts cannot fire meanwhile.

      - alert: FleetviewHeartbeatOverdue
        expr: max by (worker) (fleetview_heartbeat_overdue) == 1
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Fleetview's {{ $labels.worker }} heartbeat is overdue.
          description: It is missing, or older than three intervals. Read the collector's log and run `collector doctor`.

      - alert: FleetviewResultsNotRecorded
        expr: max by (worker) (fleetview_heartbeat_fault) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Fleetview's collector cannot record its results.
          description: Numbers and failures no longer move. The banner on /platform has the database's message.

      - alert: FleetviewCollectorNotReady
        expr: count(fleetview_collector_ready == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value }} of the collector''s replicas take no work.'
          description: They cannot write to the database, or have never listed the garden. Their log says which.

      # A cluster that is not monitored can neither go stale nor fail, and would only dilute these shares.
      - alert: FleetviewManyClustersStale
        expr: |
          max(fleetview_fleet_stale_clusters)
          / (max(fleetview_fleet_counted_clusters) - (max(fleetview_fleet_not_monitored_clusters) or vector(0))) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the monitored clusters are stale.'
          description: The totals rest on old numbers. Open /platform/clusters?filter=stale.

      # The floors keep one broken shoot in a small fleet, or on a small seed, from raising an alert.
      - alert: FleetviewCollectionsFailing
        expr: |
          (max by (kind) (fleetview_fleet_failing_clusters) >= 3)
          / on () group_left () (max(fleetview_fleet_counted_clusters) - (max(fleetview_fleet_not_monitored_clusters) or vector(0))) > 0.05
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the monitored clusters fail with {{ $labels.kind }}.'
          description: Open /platform/clusters?query=error:{{ $labels.kind }} and run `collector probe` on one of them.

      - alert: FleetviewSeedFailing
        expr: |
          (max by (seed) (fleetview_fleet_seed_failing_clusters{seed!="unknown"}) >= 3)
          / max by (seed) (fleetview_fleet_seed_counted_clusters) >= 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the clusters on seed {{ $labels.seed }} cannot be collected.'
          description: Check the seed and its ingress. Open /platform/clusters?query=seed:{{ $labels.seed }}.

      - alert: FleetviewForcedMinorUpgradeNear
        expr: max(fleetview_fleet_forced_minor_upgrade_clusters) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Gardener will force a minor Kubernetes upgrade on {{ $value }} of the clusters within 14 days.
          description: Open /platform/upgrades?within_days=14, and send each organization its CSV.

      - alert: FleetviewForcedUpgradeObstructed
        expr: max(fleetview_fleet_obstructed_upgrade_clusters + fleetview_fleet_unpredictable_upgrade_clusters) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A forced upgrade has an obstacle, or cannot be predicted, for {{ $value }} of the clusters.
          description: Open /platform/upgrades?within_days=14, which names each obstacle.
