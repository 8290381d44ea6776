package balance

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The peer picks ports as the kernel does: at random, and without a balancer from the first half until that is full.
func TestTheEstimatesOfBindsRoomMatchASimulation(t *testing.T) {
	const half = 2000
	random := rand.New(rand.NewPCG(1, 6))
	for range 100 {
		s := Survey{usable: 2 * half, first: half, rest: half}
		balanced, unbalanced := map[int]bool{}, map[int]bool{}
		for range 1 + random.IntN(5) {
			own := random.IntN(2 * half)
			s.loads = append(s.loads, load{own: own})
			inOrder := random.Perm(half)
			for _, port := range random.Perm(half) {
				inOrder = append(inOrder, half+port)
			}
			for i, port := range random.Perm(2 * half)[:own] {
				balanced[port], unbalanced[inOrder[i]] = true, true
			}
		}
		with, without := s.rooms(1)
		if math.Abs(with-float64(2*half-len(balanced))) > half/20 || math.Abs(without-float64(2*half-len(unbalanced))) > half/20 {
			t.Fatalf("%+v: %.0f and %.0f, want %d and %d", s.loads, with, without, 2*half-len(balanced), 2*half-len(unbalanced))
		}
		if len(s.loads) == 1 && s.Hazard() != "" {
			t.Fatalf("one pool of %d: %s", s.loads[0].own, s.Hazard())
		}
	}
}
