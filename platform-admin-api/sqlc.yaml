version: "2"
sql:
  - engine: postgresql
    schema: [../migrations/sqlc_prelude.sql, ../migrations/sql]
    queries: internal/db/queries
    gen:
      go:
        package: db
        out: internal/db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        overrides:
          - {db_type: uuid, go_type: github.com/google/uuid.UUID}
          - {db_type: uuid, nullable: true, go_type: {import: github.com/google/uuid, type: UUID, pointer: true}}
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: &time {import: time, type: Time, pointer: true}}
          # sqlc cannot tell which columns of a view may be NULL.
          - {column: tenant.fleet_heartbeats.beat, go_type: *time}
          - {column: tenant.fleet_heartbeats.interval_seconds, go_type: {type: int32, pointer: true}}
          - {column: tenant.fleet_cluster_states.shoot_uid, go_type: &string {type: string, pointer: true}}
          - {column: tenant.fleet_cluster_states.shoot_version, go_type: *string}
          - {column: tenant.fleet_cluster_states.needs_attention_since, go_type: *time}
          - {column: tenant.fleet_cluster_states.failure_kind, go_type: *string}
          - {column: tenant.fleet_cluster_states.status, go_type: github.com/fleetview-dev/fleetview/common/clusterstatus.Status}
