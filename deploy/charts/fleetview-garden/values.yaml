# Service accounts, as namespace/name, that garden-access may grant to besides
# this chart's own. Keep it equal to gardenAccess.extraSubjects in the chart fleetview.
extraSubjects: []

# With the source gardener, keep this equal to garden.namespaces in the chart fleetview.
# Our services then find each Project through its namespace, and read it by name.
namespaces: []
