package gardenconn

import (
	"cmp"
	"slices"
	"time"

	gardener "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetview-dev/fleetview/internal/fleet"
	"github.com/fleetview-dev/fleetview/internal/text"
)

func readOutlook(full *gardener.Shoot) *fleet.Outlook {
	ssh := fleet.OrZero(full.Spec.Provider.WorkersSettings).SSHAccess
	sleeps := func(s gardener.HibernationSchedule) bool { return s.Start != nil }
	outlook := &fleet.Outlook{
		Rotations:           readRotations(fleet.OrZero(fleet.OrZero(full.Status.Credentials).Rotation)),
		SSHAccess:           len(full.Spec.Provider.Workers) > 0 && (ssh == nil || ssh.Enabled),
		HibernationSchedule: slices.ContainsFunc(fleet.OrZero(full.Spec.Hibernation).Schedules, sleeps),
	}
	outlook.MaxNodes, outlook.Network = maxNodes(full)
	for _, worker := range first(fleet.OrZero(fleet.OrZero(full.Status.InPlaceUpdates).PendingWorkerUpdates).ManualInPlaceUpdate) {
		outlook.PendingUpdates = append(outlook.PendingUpdates, text.Name(worker))
	}
	// Gardener deletes nothing for a time that it cannot read.
	if expires, err := time.Parse(time.RFC3339, full.Annotations[constants.ShootExpirationTimestamp]); err == nil && expires.UTC().Year() <= 9999 {
		outlook.Expires = expires.UTC()
	}
	return outlook
}

func readRotations(all gardener.ShootCredentialsRotation) (rotations []fleet.Rotation) {
	add := func(credential fleet.Credential, phase gardener.CredentialsRotationPhase, initiated, completed *metav1.Time) {
		rotation := fleet.Rotation{Credential: credential, Completed: fleet.OrZero(completed).UTC()}
		begun := fleet.OrZero(initiated).UTC()
		if cmp.Or(phase, gardener.RotationCompleted) != gardener.RotationCompleted || begun.After(rotation.Completed) {
			rotation.Begun = begun
		}
		rotations = append(rotations, rotation)
	}
	if r := all.CertificateAuthorities; r != nil {
		add(fleet.CredentialCA, r.Phase, r.LastInitiationTime, r.LastCompletionTime)
	}
	if r := all.ServiceAccountKey; r != nil {
		add(fleet.CredentialServiceAccount, r.Phase, r.LastInitiationTime, r.LastCompletionTime)
	}
	if r := all.ETCDEncryptionKey; r != nil {
		add(fleet.CredentialEtcd, r.Phase, r.LastInitiationTime, r.LastCompletionTime)
	}
	if r := all.Observability; r != nil {
		add(fleet.CredentialObservability, "", r.LastInitiationTime, r.LastCompletionTime)
	}
	if r := all.SSHKeypair; r != nil {
		add(fleet.CredentialSSH, "", r.LastInitiationTime, r.LastCompletionTime)
	}
	return rotations
}
