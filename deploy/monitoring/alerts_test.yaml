# promtool test rules deploy/monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a handover is no outage, but losing every collector is
    interval: 1m
    input_series:
      - {series: 'fleetview_heartbeat_overdue{worker="inventory", instance="a"}', values: 0x10 stale}
      - {series: 'fleetview_heartbeat_overdue{worker="inventory", instance="b"}', values: _x14 0x16 stale}
    alert_rule_test:
      - {alertname: FleetviewCollectorAbsent, eval_time: 13m}
      - {alertname: FleetviewCollectorAbsent, eval_time: 40m}
      - alertname: FleetviewCollectorAbsent
        eval_time: 42m
        exp_alerts: &absent
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Fleetview collector is reporting.
              description: No replica runs, leads, reaches the database, or is scraped. The other Fleetview alerts cannot fire meanwhile.

  - name: a collector that never ran
    alert_rule_test:
      - {alertname: FleetviewCollectorAbsent, eval_time: 10m, exp_alerts: *absent}

  - name: one worker's heartbeat is overdue, across a handover
    interval: 1m
    input_series:
      - {series: 'fleetview_heartbeat_overdue{worker="inventory", instance="a"}', values: 0x30}
      - {series: 'fleetview_heartbeat_overdue{worker="reconcile", instance="a"}', values: 0x4 1x5 stale}
      - {series: 'fleetview_heartbeat_overdue{worker="reconcile", instance="b"}', values: _x10 1x10 0x10}
    alert_rule_test:
      - {alertname: FleetviewHeartbeatOverdue, eval_time: 14m}
      - alertname: FleetviewHeartbeatOverdue
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, worker: reconcile}
            exp_annotations:
              summary: Fleetview's reconcile heartbeat is overdue.
              description: It is missing, or older than three intervals. Read the collector's log and run `collector doctor`.
      - {alertname: FleetviewHeartbeatOverdue, eval_time: 22m}

  - name: the share of stale clusters, in a fleet that starts empty
    interval: 1m
    input_series:
      - {series: fleetview_fleet_counted_clusters, values: 0x19 200x60}
      - {series: fleetview_fleet_stale_clusters, values: 0x19 20x19 30x40}
    alert_rule_test:
      - {alertname: FleetviewManyClustersStale, eval_time: 19m}
      - {alertname: FleetviewManyClustersStale, eval_time: 54m}
      - alertname: FleetviewManyClustersStale
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 15% of the monitored clusters are stale.
              description: The totals rest on old numbers. Open /platform/clusters?filter=stale.

  - name: failures by kind, where only a wide and lasting one counts
    interval: 1m
    input_series:
      - {series: fleetview_fleet_counted_clusters, values: 200x40}
      - {series: 'fleetview_fleet_failing_clusters{kind="tls"}', values: 16x40}
      - {series: 'fleetview_fleet_failing_clusters{kind="timeout"}', values: 10x40}
      - {series: 'fleetview_fleet_failing_clusters{kind="unauthorized"}', values: 50x20 0x20}
    alert_rule_test:
      - {alertname: FleetviewCollectionsFailing, eval_time: 29m}
      - alertname: FleetviewCollectionsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, kind: tls}
            exp_annotations:
              summary: 8% of the monitored clusters fail with tls.
              description: Open /platform/clusters?query=error:tls and run `collector probe` on one of them.

  - name: clusters that are not monitored hide no fault
    interval: 1m
    input_series:
      - {series: fleetview_fleet_counted_clusters, values: 1000x40}
      - {series: fleetview_fleet_not_monitored_clusters, values: 900x40}
      - {series: fleetview_fleet_stale_clusters, values: 40x40}
      - {series: 'fleetview_fleet_failing_clusters{kind="tls"}', values: 40x40}
    alert_rule_test:
      - alertname: FleetviewManyClustersStale
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 40% of the monitored clusters are stale.
              description: The totals rest on old numbers. Open /platform/clusters?filter=stale.
      - alertname: FleetviewCollectionsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, kind: tls}
            exp_annotations:
              summary: 40% of the monitored clusters fail with tls.
              description: Open /platform/clusters?query=error:tls and run `collector probe` on one of them.

  - name: two broken shoots in a small fleet
    interval: 1m
    input_series:
      - {series: fleetview_fleet_counted_clusters, values: 10x40}
      - {series: 'fleetview_fleet_failing_clusters{kind="tls"}', values: 2x40}
    alert_rule_test:
      - {alertname: FleetviewCollectionsFailing, eval_time: 40m}

  - name: one dead seed is one alert
    interval: 1m
    input_series:
      - {series: 'fleetview_fleet_seed_counted_clusters{seed="dead"}', values: 40x20}
      - {series: 'fleetview_fleet_seed_failing_clusters{seed="dead"}', values: 38x20}
      - {series: 'fleetview_fleet_seed_counted_clusters{seed="large"}', values: 200x20}
      - {series: 'fleetview_fleet_seed_failing_clusters{seed="large"}', values: 99x20}
      - {series: 'fleetview_fleet_seed_counted_clusters{seed="small"}', values: 2x20}
      - {series: 'fleetview_fleet_seed_failing_clusters{seed="small"}', values: 2x20}
      - {series: 'fleetview_fleet_seed_counted_clusters{seed="unknown"}', values: 5x20}
      - {series: 'fleetview_fleet_seed_failing_clusters{seed="unknown"}', values: 5x20}
    alert_rule_test:
      - {alertname: FleetviewSeedFailing, eval_time: 14m}
      - alertname: FleetviewSeedFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, seed: dead}
            exp_annotations:
              summary: 95% of the clusters on seed dead cannot be collected.
              description: Check the seed and its ingress. Open /platform/clusters?query=seed:dead.

  - name: results are not recorded for more than a moment
    interval: 1m
    input_series:
      - {series: 'fleetview_heartbeat_fault{worker="inventory"}', values: 0 1 1 0x6 1x10}
    alert_rule_test:
      - {alertname: FleetviewResultsNotRecorded, eval_time: 14m}
      - alertname: FleetviewResultsNotRecorded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, worker: inventory}
            exp_annotations:
              summary: Fleetview's collector cannot record its results.
              description: Numbers and failures no longer move. The banner on /platform has the database's message.

  - name: one replica starts slowly, and another stops taking work
    interval: 1m
    input_series:
      - {series: 'fleetview_collector_ready{instance="a"}', values: 0 0 1x20}
      - {series: 'fleetview_collector_ready{instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: FleetviewCollectorNotReady, eval_time: 14m}
      - alertname: FleetviewCollectorNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 1 of the collector's replicas take no work.
              description: They cannot write to the database, or have never listed the garden. Their log says which.

  - name: a minor upgrade comes near, and later one cannot be predicted
    interval: 1m
    input_series:
      - {series: 'fleetview_fleet_forced_minor_upgrade_clusters{instance="a"}', values: 0x9 3x200}
      - {series: 'fleetview_fleet_obstructed_upgrade_clusters{instance="a"}', values: 0x99 1x100}
      - {series: 'fleetview_fleet_unpredictable_upgrade_clusters{instance="a"}', values: 0x99 1x100}
    alert_rule_test:
      - {alertname: FleetviewForcedMinorUpgradeNear, eval_time: 60m}
      - alertname: FleetviewForcedMinorUpgradeNear
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Gardener will force a minor Kubernetes upgrade on 3 of the clusters within 14 days.
              description: Open /platform/upgrades?within_days=14, and send each organization its CSV.
      - {alertname: FleetviewForcedUpgradeObstructed, eval_time: 150m}
      - alertname: FleetviewForcedUpgradeObstructed
        eval_time: 160m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A forced upgrade has an obstacle, or cannot be predicted, for 2 of the clusters.
              description: Open /platform/upgrades?within_days=14, which names each obstacle.
