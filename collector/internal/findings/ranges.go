package findings

import (
	"strings"

	"portgauge/collector/internal/owners"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
)

// OfRange opens the case of a program's own range that is running out.
func (p Place) OfRange(t Trouble) Case {
	return Case{
		Key: t.Pool.ID(p.Name), Holds: t.Pool.InRange, Eased: t.hasEased(),
		Explain: func(culprits []owners.Owner) report.Finding { return p.explainRange(t, culprits) },
	}
}

func (p Place) explainRange(t Trouble, culprits []owners.Owner) report.Finding {
	pool := t.Pool
	finding, f := p.begin("port-range", t.Verdict.Severity, culprits)
	aboutRange(&finding, pools.OwnRange{Protocol: pool.Protocol, Ports: pool.Ports})
	p.describeOwnPool(&finding, t, f)
	count := t.causeCount()
	f.Source, f.Ports, f.Held = pools.Key{Source: pool.Source}.SourceText(), finding.SubjectName, count.Used()

	fix := "port-range"
	if pool.Ports == pools.Privileged {
		fix = "privileged-ports"
	}
	f.word(&finding, "port-range", "", fix)
	if count.Lingering.Total()*2 > count.Used() {
		finding.Fix = f.say("also/range-time-wait") + " " + finding.Fix
	}
	if f.Others > 0 {
		finding.Summary += " " + f.say("more/other-pools")
	}
	if finding.Headline = f.say("headline/few-left"); pool.Free == 0 {
		finding.Headline = f.say("headline/empty")
	} else if t.hasEased() {
		finding.Headline = f.say("headline/eased")
	}
	return finding
}

func aboutRange(finding *report.Finding, r pools.OwnRange) {
	about(finding, strings.ToUpper(string(r.Protocol))+" ports "+r.Ports.Dashed(), "port-range", r.String())
}

// describeOwnPool fills in what the findings of NAT pools and range pools have in common.
func (p Place) describeOwnPool(finding *report.Finding, t Trouble, f *facts) {
	p.describePool(t, f)
	f.Slow = false
	if !t.hasEased() {
		f.LowAgo = ""
	}
	finding.Pool, finding.Evidence, finding.Expected = new(t.Pool.ID(p.Name)), t.evidence(), t.expected(f)
	if len(t.Others) == 0 {
		return
	}
	for _, key := range append([]pools.Key{t.Pool.Key}, t.Others...) {
		if len(finding.Affects) < report.MaxAffects {
			finding.Affects = append(finding.Affects, key.ID(p.Name))
		} else {
			finding.AffectsOmitted++
		}
	}
}
