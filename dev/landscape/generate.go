package landscape

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetview-dev/fleetview/dev/fundamentdb"
	"github.com/fleetview-dev/fleetview/internal/kubename"
)

// ShootFor makes a believable shoot for rows that hostdb has inserted: nodes
// within each pool's bounds, system pods on each, and up to maxPods pods in each
// namespace, under either naming scheme. The cluster's id is the seed.
func ShootFor(organization *fundamentdb.Organization, cluster *fundamentdb.Cluster, maxPods int) *Shoot {
	seed := fnv.New64a()
	_, _ = seed.Write(cluster.ID[:]) // never fails
	random := rand.New(rand.NewPCG(seed.Sum64(), 0))
	shoot := &Shoot{
		Namespace: "garden-" + organization.Name,
		Name:      fmt.Sprintf("%s%x", kubename.Worker(cluster.Name)[:4], cluster.ID[12:]),
		ClusterID: cluster.ID.String(),
		Region:    cluster.Region,
		Version:   fmt.Sprintf("%s.%d", cluster.Version, 3+random.IntN(3)),
		Seed:      fmt.Sprintf("%s-%d", cluster.Region, 1+random.IntN(2)),
		Created:   cluster.Created,

		Organization: organization.ID,
	}

	for _, pool := range cluster.Pools {
		cores := int64(4 << random.IntN(3))
		for i := range pool.Min + random.IntN(pool.Max-pool.Min+1) {
			node := NewNode(fmt.Sprintf("%s-%s-%d", shoot.Name, kubename.Worker(pool.Name), i), kubename.Worker(pool.Name))
			node.CPUMillis = cores*1000 - 80
			node.MemoryBytes = cores<<32 - 1100<<20
			node.CPUUsed = float64(cores) * (0.1 + 0.5*random.Float64())
			node.MemoryUsedBytes = node.MemoryBytes / 100 * (25 + random.Int64N(45))
			shoot.Nodes = append(shoot.Nodes, node)
			shoot.Pods = append(shoot.Pods, NewPod("kube-system", "kube-proxy-"+node.Name, node.Name))
		}
	}

	for _, project := range cluster.Projects {
		for _, row := range project.Namespaces {
			name := kubename.Namespace{Name: row.Name, Project: project.Name, ProjectID: project.ID}.Names()[random.IntN(2)]
			for i := range random.IntN(maxPods + 1) {
				shoot.Pods = append(shoot.Pods, randomPod(random, name, fmt.Sprintf("%s-%d", row.Name, i), shoot.Nodes))
			}
		}
	}
	return shoot
}

// PlainShootFor is ShootFor on a Gardener without Fundament, where everything has its own name and no label.
func PlainShootFor(organization *fundamentdb.Organization, cluster *fundamentdb.Cluster, maxPods int) *Shoot {
	shoot := ShootFor(organization, cluster, maxPods)
	plain := map[string]string{}
	shoot.Project = organization.Name
	shoot.Name = cluster.Name
	shoot.ClusterID = ""
	for _, pool := range cluster.Pools {
		name := strings.ToLower(strings.ReplaceAll(pool.Name, " ", "-"))
		plain[kubename.Worker(pool.Name)] = name
		shoot.Workers = append(shoot.Workers, Worker{Name: name, MachineType: "m5.xlarge", Minimum: int32(pool.Min), Maximum: int32(pool.Max)})
	}
	for _, project := range cluster.Projects {
		for _, row := range project.Namespaces {
			for _, name := range (kubename.Namespace{Name: row.Name, Project: project.Name, ProjectID: project.ID}).Names() {
				plain[name] = project.Name + "-" + row.Name
			}
		}
	}
	for i, node := range shoot.Nodes {
		shoot.Nodes[i].Pool = plain[node.Pool]
	}
	for i, pod := range shoot.Pods {
		shoot.Pods[i].Namespace = cmp.Or(plain[pod.Namespace], pod.Namespace)
	}
	return shoot
}

func randomPod(random *rand.Rand, namespace, name string, nodes []Node) Pod {
	pod := NewPod(namespace, name, "")
	pod.CPUUsed *= 2 * random.Float64()
	pod.MemoryUsed *= 0.5 + random.Float64()
	draw := random.IntN(100)
	if len(nodes) == 0 || draw < 3 {
		pod.Phase = corev1.PodPending
		return pod
	}
	pod.Node = nodes[random.IntN(len(nodes))].Name
	if draw < 10 {
		pod.Phase = corev1.PodSucceeded
	}
	return pod
}

// Crowded returns a shoot with both tenant jobs and a pod in each of that many namespaces, whose names are as long as they can be.
func Crowded(namespaces int) *Shoot {
	shoot := &Shoot{ClusterID: uuid.NewString(), TenantMetrics: Up, TenantCadvisor: Up, Nodes: []Node{NewNode("node", "")}}
	for i := range namespaces {
		shoot.Pods = append(shoot.Pods, NewPod(fmt.Sprintf("%063d", i), "pod", "node"))
	}
	return shoot
}

// NewNode returns a ready node with 4 cores and 16 GiB, of which it uses a quarter.
func NewNode(name, pool string) Node {
	return Node{Name: name, Pool: pool, CPUMillis: 4000, MemoryBytes: 16 << 30, PodSlots: 110, CPUUsed: 1, MemoryUsedBytes: 4 << 30}
}

// NewPod returns a small running pod.
func NewPod(namespace, name, node string) Pod {
	return Pod{
		Namespace: namespace, Name: name, Node: node,
		CPURequest: 0.25, CPULimit: 0.5, CPUUsed: 0.125,
		MemoryRequest: 256 << 20, MemoryLimit: 512 << 20, MemoryUsed: 128 << 20,
		Receive: 20_000, Transmit: 10_000,
	}
}
