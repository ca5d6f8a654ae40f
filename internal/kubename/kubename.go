// Package kubename derives the names that Fundament gives to node pools and
// namespaces on a cluster. They are never the names in the database.
package kubename

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// Worker returns the name of a node pool's Gardener worker, which its nodes carry as a label.
func Worker(pool string) string {
	digest := hexDigest([]byte(pool))
	name := clean(pool)
	if name != "" && name[0] <= '9' {
		name = "x" + name
	}
	return fit(name, 4, digest) + digest[4:8]
}

// Namespace is a live namespace row with its project.
type Namespace struct {
	ID        uuid.UUID
	Name      string
	ProjectID uuid.UUID
	Project   string
}

// Readable returns the namespace's name under the current scheme.
func (n Namespace) Readable() string { return "tnt-" + n.Project + "--" + n.Name }

// Hashed returns the namespace's name under the older scheme.
func (n Namespace) Hashed() string {
	digest := hexDigest(n.ProjectID[:])
	return fit(clean(n.Project), 8, digest) + digest[8:12] + "-" + n.Name
}

// Names returns both names that the namespace may have on its cluster.
func (n Namespace) Names() [2]string { return [2]string{n.Readable(), n.Hashed()} }

// Ambiguous returns the ids of the namespaces that share a name on the cluster
// with another. Their pods cannot be told apart, so their counts are unknown.
// Pass all live namespaces of one cluster.
func Ambiguous(namespaces []Namespace) map[uuid.UUID]bool {
	ambiguous := map[uuid.UUID]bool{}
	owners := make(map[string]uuid.UUID, 2*len(namespaces))
	for _, namespace := range namespaces {
		for _, name := range namespace.Names() {
			if owner, taken := owners[name]; taken && owner != namespace.ID {
				ambiguous[owner] = true
				ambiguous[namespace.ID] = true
			}
			owners[name] = namespace.ID
		}
	}
	return ambiguous
}

func clean(name string) string {
	return strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= '0' && r <= '9') {
			return r
		}
		return -1
	}, strings.ToLower(name))
}

func fit(name string, length int, digest string) string { return (name + digest)[:length] }

func hexDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
