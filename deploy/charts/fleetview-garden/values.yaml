# Service accounts, as namespace/name, that garden-access may grant to besides
# this chart's own. Keep it equal to gardenAccess.extraSubjects in the chart fleetview.
extraSubjects: []
