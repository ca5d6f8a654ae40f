package fleet

import "time"

// Condition is a condition or a constraint, of a Shoot or of a Seed.
type Condition struct {
	Type string `json:"type"`
	// Status is True, False, Unknown or Progressing.
	Status  string    `json:"status"`
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Codes   []Cause   `json:"codes,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// emergencyStop is the one condition that is bad when it is true. A managed seed's Shoot has it too.
const emergencyStop = "EmergencyStopShootReconciliations"

// Good is false for Progressing too.
func (c Condition) Good() bool { return (c.Status == "True") != (c.Type == emergencyStop) }

// Failing is false for Progressing, which is normal after each reconcile.
func (c Condition) Failing() bool { return !c.Good() && !c.progressing() }

func (c Condition) progressing() bool { return c.Status == "Progressing" }

func (c Condition) String() string { return c.Type + " is " + c.Status }

// Faults has the status of each condition that has turned bad, and has not turned good since. Progressing is neither.
type Faults map[string]string

// after returns them as they are with these conditions, none of which may be good.
func (f Faults) after(conditions []Condition) Faults {
	var next Faults
	for _, c := range conditions {
		status := c.Status
		if c.progressing() {
			status = f[c.Type]
		}
		if status == "" {
			continue
		}
		if next == nil {
			next = Faults{}
		}
		next[c.Type] = status
	}
	return next
}
