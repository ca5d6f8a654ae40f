version: "2"
sql:
  - engine: postgresql
    schema: [../migrations/sqlc_prelude.sql, ../migrations/sql]
    queries: internal/store/queries.sql
    gen:
      go:
        package: queries
        out: internal/store/queries
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        overrides:
          - db_type: uuid
            go_type: github.com/google/uuid.UUID
          - db_type: uuid
            nullable: true
            go_type: {import: github.com/google/uuid, type: UUID, pointer: true}
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: {import: time, type: Time, pointer: true}
          # sqlc takes a cast in a view to be NOT NULL.
          - column: tenant.fleet_clusters.shoot_health
            go_type: {type: string, pointer: true}
