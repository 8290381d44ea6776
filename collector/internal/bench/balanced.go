package bench

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"portgauge/collector/internal/balance"
)

// balancedPercent is how far the balanced strategy fills the range. A pool that is fuller needs ports, not speed.
const balancedPercent = 90

// startBalancer runs `portgauge balance` for this process's namespace, which is a sandbox.
func startBalancer() (stop func(), err error) {
	balancer, err := balance.Open(balance.Options{Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	return balancer.Start(context.Background()), nil
}

// timeTo is how long the connections took that filled the range to a percentage.
func (f Fill) timeTo(percent int) (total time.Duration) {
	for _, step := range f.ByFullness {
		if step.Percent <= percent {
			total += step.Mean * time.Duration(step.Count)
		}
	}
	return total
}

func balanceAdvice(balanced, whole Fill) string {
	advice := fmt.Sprintf("For a program that can't be changed, run `portgauge balance`: %s past half full, and no errors.", balanced.OverHalf.median())
	if peer := whole.timeTo(balancedPercent); peer > 0 {
		advice += fmt.Sprintf(" Filling %d%% took %.2f times as long as with the whole range.", balancedPercent, float64(balanced.timeTo(balancedPercent))/float64(peer))
	}
	return advice
}
