package findings

import (
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/verdict"
)

// balanceWouldHelp is true where the trouble is the cliff, and neither a leak nor a lack of ports.
func (p Place) balanceWouldHelp(t Trouble, why cause) bool {
	return why.isLoad() && !t.hasEased() && t.Pool.Kind == pools.Connect && t.Verdict.Severity == report.Warning && t.Verdict.EmptyIn == verdict.Never &&
		p.BalanceIsSafe && p.Settings.Balancer == kernel.NoBalancer
}

// offerBalance comes second to a relief that adds ports.
func (f *facts) offerBalance(finding *report.Finding) {
	if finding.Relief != nil {
		*finding.Relief += " " + f.say("relief/balance#besides")
		return
	}
	finding.Relief, finding.ReliefCommand = new(f.say("relief/balance")), f.say("relief/balance#command")
}
