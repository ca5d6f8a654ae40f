package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/fleetview-dev/fleetview/dev/landscape"
)

// churn starts and ends a few jobs in every shoot, a few times between two snapshots.
func (d *demo) churn(ctx context.Context) {
	const prefix = "job-"
	ticker := time.NewTicker(20 * time.Second)
	defer ticker.Stop()
	for started := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, shoot := range d.shoots {
			d.landscape.Update(shoot, func(s *landscape.Shoot) {
				s.Pods = slices.DeleteFunc(slices.Clone(s.Pods), func(pod landscape.Pod) bool { return strings.HasPrefix(pod.Name, prefix) && rand.N(2) == 0 })
				for range min(len(s.Pods), rand.N(5)) {
					beside := s.Pods[rand.N(len(s.Pods))]
					started++
					s.Pods = append(s.Pods, landscape.NewPod(beside.Namespace, fmt.Sprint(prefix, started), beside.Node))
					s.Pods[len(s.Pods)-1].Phase = beside.Phase
				}
			})
		}
	}
}
