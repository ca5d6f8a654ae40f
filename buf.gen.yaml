version: v2
inputs:
  - directory: proto
plugins:
  - local: bin/tools/protoc-gen-go
    out: proto
    opt: [paths=source_relative]
  # The public bindings are released Go interfaces, and one more method would break whoever implements them.
  - local: bin/tools/protoc-gen-connect-go
    out: proto
    opt: [paths=source_relative]
    exclude_types:
      - fleet.v1.FleetService.GetTrend
      - fleet.v1.FleetService.GetUsageReport
      - fleet.v1.FleetService.ListEvents
      - fleet.v1.FleetService.ListForcedUpgrades
      - fleet.v1.FleetService.ListSeeds
  # So we serve a service that has grown from a binding of our own, which has every method.
  - local: bin/tools/protoc-gen-connect-go
    out: internal/rpc
    opt: [paths=source_relative]
    types: [fleet.v1.FleetService]
