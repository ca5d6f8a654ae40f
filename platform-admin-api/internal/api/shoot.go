package api

import (
	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/fleetstore"
	"github.com/fleetview-dev/fleetview/platform-admin-api/internal/dashboard"
	fleetv1 "github.com/fleetview-dev/fleetview/proto/fleet/v1"
)

func shoot(c fleetstore.ClusterState, gardenerDashboard dashboard.Address) *fleetv1.Shoot {
	s := c.Shoot
	if s == nil {
		return nil
	}
	report := c.Report()
	return &fleetv1.Shoot{
		Uid:               &s.UID,
		Name:              &s.Name,
		Namespace:         &s.Namespace,
		KubernetesVersion: &s.KubernetesVersion,
		Region:            &s.Region,
		Purpose:           fleet.OrNil(s.Purpose),
		Seed:              fleet.OrNil(s.Seed),
		Hibernated:        &s.Hibernated,
		Healthy:           s.Healthy,
		UnhealthySince:    timestamp(s.UnhealthySince),
		Created:           timestamp(&s.Created),
		LastSeen:          timestamp(c.ShootSeen),
		DashboardUrl:      fleet.OrNil(gardenerDashboard.URL(*s)),
		LastOperation:     lastOperation(report.Operation),
		Errors:            each(report.Errors, shootError),
		Conditions:        each(report.Conditions, condition),
		Constraints:       each(report.Constraints, condition),
	}
}

func lastOperation(o fleet.Operation) *fleetv1.LastOperation {
	if o.State == "" {
		return nil
	}
	return &fleetv1.LastOperation{Type: &o.Type, State: &o.State, Description: &o.Description, Time: timestamp(fleet.OrNil(o.Updated)), Progress: &o.Progress}
}

func shootError(e fleet.ShootError) *fleetv1.ShootError {
	return &fleetv1.ShootError{Codes: texts(e.Codes), Description: &e.Description, UserError: new(e.UserError())}
}

func condition(c fleet.Condition) *fleetv1.Condition {
	return &fleetv1.Condition{Type: &c.Type, Status: &c.Status, Reason: &c.Reason, Message: &c.Message, Since: timestamp(fleet.OrNil(c.Since)), Codes: texts(c.Codes)}
}

func nodeFacts(f *fleet.NodeFacts) *fleetv1.NodeFacts {
	if f == nil {
		return nil
	}
	tally := func(t fleet.Tally) *fleetv1.NodeTally { return &fleetv1.NodeTally{Value: &t.Value, Nodes: &t.Nodes} }
	return &fleetv1.NodeFacts{
		KubeletVersions: each(f.Kubelets, tally), OperatingSystems: each(f.Systems, tally), MachineTypes: each(f.MachineTypes, tally),
		KernelVersions: each(f.Kernels, tally), ContainerRuntimes: each(f.Runtimes, tally),
		Pressures: each(f.Pressures, tally), NodesUnderPressure: f.UnderPressure, NodesCordoned: f.Cordoned, AlertsIncomplete: &f.AlertsIncomplete,
		Alerts: each(f.Alerts, func(a fleet.Alert) *fleetv1.Alert {
			return &fleetv1.Alert{Name: &a.Name, Severity: fleet.OrNil(a.Severity)}
		}),
	}
}
