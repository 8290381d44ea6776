package findings

import (
	"strings"
	"testing"

	"portgauge/collector/internal/report"
)

func TestBalancingIsTheReliefWhereThereIsNoOther(t *testing.T) {
	var finding report.Finding
	(&facts{Enter: "ip netns exec web ", Inside: " in web"}).offerBalance(&finding)
	if finding.ReliefCommand != "ip netns exec web portgauge balance --namespaces own" || !strings.HasSuffix(*finding.Relief, "in web. It adds no ports.") {
		t.Errorf("%q: %q", finding.ReliefCommand, *finding.Relief)
	}
}
