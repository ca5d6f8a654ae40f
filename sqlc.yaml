# Each store has its SQL in queries/, and the code that sqlc makes of it in db/. Only that store imports it.
version: "2"
sql:
  - queries: internal/fleetstore/queries
    gen: {go: &go {
      out: internal/fleetstore/db,
      package: db,
      sql_package: pgx/v5,
      emit_pointers_for_null_types: true,
      omit_unused_structs: true,
      initialisms: [id, uid, cpu],
    }}
    <<: &schema
      engine: postgresql
      schema: [migrations/sqlc_prelude.sql, migrations/sql]
  - queries: internal/history/store/queries
    gen: {go: {<<: *go, out: internal/history/store/db}}
    <<: *schema
  - queries: internal/machinetoken/queries
    gen: {go: {<<: *go, out: internal/machinetoken/db}}
    <<: *schema
  - queries: collector/internal/store/queries
    gen: {go: {<<: *go, out: collector/internal/store/db}}
    <<: *schema
  - queries: collector/internal/source/fundament/queries
    gen: {go: {<<: *go, out: collector/internal/source/fundament/db}}
    <<: *schema
  - queries: collector/internal/source/gardener/queries
    gen: {go: {<<: *go, out: collector/internal/source/gardener/db}}
    <<: *schema
  - queries: platform-admin-api/internal/store/queries
    gen: {go: {<<: *go, out: platform-admin-api/internal/store/db}}
    <<: *schema
  - queries: platform-public-api/internal/store/queries
    gen: {go: {<<: *go, out: platform-public-api/internal/store/db}}
    <<: *schema
  - queries: organization-api/internal/store/queries
    gen: {go: {<<: *go, out: organization-api/internal/store/db}}
    <<: *schema
overrides:
  go:
    overrides:
      - {db_type: uuid, go_type: github.com/google/uuid.UUID}
      - {db_type: uuid, nullable: true, go_type: &uuid {import: github.com/google/uuid, type: UUID, pointer: true}}
      - {db_type: timestamptz, go_type: time.Time}
      - {db_type: timestamptz, nullable: true, go_type: &time {import: time, type: Time, pointer: true}}
      - {column: fleetview.gardener_shoots.facts, go_type: {import: &fleet github.com/fleetview-dev/fleetview/internal/fleet, type: ShootFacts}}
      - {column: fleetview.gardener_shoots.memory, go_type: {import: *fleet, type: ShootMemory}}
      - {column: fleetview.cluster_snapshots.node_facts, go_type: {import: *fleet, type: NodeFacts, pointer: true}}
      - {column: fleetview.seeds.conditions, go_type: {import: *fleet, type: Condition, slice: true}}
      - {column: fleetview.seeds.faults, go_type: {import: *fleet, type: Condition, slice: true}}
      - {column: fleetview.seeds.room, go_type: {import: *fleet, type: Room, pointer: true}}
      - {column: fleetview.cluster_tags.tags, go_type: {import: *fleet, type: Tags}}
      - {column: fleetview.cluster_checks.results, go_type: {import: *fleet, type: CheckResults}}
      - {column: fleetview.keeper.checks_disabled, go_type: {import: *fleet, type: CheckName, slice: true}}
      - {column: fleetview.periods.*_bits, go_type: github.com/fleetview-dev/fleetview/internal/history.MinuteBits}
      # sqlc cannot tell which columns of a view may be NULL.
      - {column: fleetview.worker_states.beat, go_type: *time}
      - {column: fleetview.finding_states.cluster_name, go_type: &text {type: string, pointer: true}}
      - {column: fleetview.finding_states.organization_name, go_type: *text}
      - {column: fleetview.finding_states.organization_id, go_type: *uuid}
      - {column: fleetview.cluster_lives.ended, go_type: *time}
      - {column: fleetview.cluster_pasts.ended, go_type: *time}
      - {column: fleetview.billed_lives.ended, go_type: *time}
