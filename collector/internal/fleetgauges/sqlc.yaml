version: "2"
sql:
  - engine: postgresql
    schema: [../../../migrations/sqlc_prelude.sql, ../../../migrations/sql]
    queries: queries
    gen:
      go:
        package: db
        out: db
        sql_package: pgx/v5
        omit_unused_structs: true
