package fleet

import "time"

// Outlook is what only the checks need of a Shoot.
type Outlook struct {
	// Rotations lacks the credentials that have never been rotated.
	Rotations []Rotation `json:"rotations,omitempty"`
	SSHAccess bool       `json:"ssh_access,omitzero"`
	// MaxNodes is how many nodes the tighter of its networks has room for, or 0 if that is unknown. Network names that one: node or pod.
	MaxNodes int64  `json:"max_nodes,omitzero"`
	Network  string `json:"network,omitzero"`
	// PendingUpdates names the workers that wait for a manual in-place update.
	PendingUpdates []string `json:"pending_updates,omitempty"`
	// Expires is when Gardener will delete it, or zero.
	Expires             time.Time `json:"expires,omitzero"`
	HibernationSchedule bool      `json:"hibernation_schedule,omitzero"`
}

// Credential is one that Gardener can rotate, as a sentence names it.
type Credential string

// The credentials.
const (
	CredentialCA             Credential = "certificate authorities"
	CredentialServiceAccount Credential = "service account key"
	CredentialEtcd           Credential = "etcd encryption key"
	CredentialObservability  Credential = "observability password"
	CredentialSSH            Credential = "SSH key pair"
)

// Rotation is the state of one credential.
type Rotation struct {
	Credential Credential `json:"credential"`
	// Completed is zero if none has. Begun is zero unless one is under way.
	Completed time.Time `json:"completed,omitzero"`
	Begun     time.Time `json:"begun,omitzero"`
}

// Signals is what only the checks need of a snapshot. What Prometheus lacks is nil.
type Signals struct {
	// Unread says why Prometheus did not answer, where the rest of the snapshot does not need it.
	Unread string `json:"unread,omitzero"`
	// WaitingPods wait for a node.
	WaitingPods *int32 `json:"waiting_pods,omitzero"`
	// PoolNodes is by worker, and lacks a pool without nodes.
	PoolNodes map[string]int32 `json:"pool_nodes,omitzero"`
	// EtcdShares has each etcd's size as a share of its quota, by main and events.
	EtcdShares map[string]float64 `json:"etcd_shares,omitzero"`
	// Backups is by Gardener's kinds, Full and Incr.
	Backups map[string]Backup `json:"backups,omitzero"`
}

// Backup is the latest one of a kind.
type Backup struct {
	// Age is nil if there has never been one.
	Age *time.Duration `json:"age,omitzero"`
	// Required means that etcd has changed since.
	Required bool `json:"required,omitzero"`
}
