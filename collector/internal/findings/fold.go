package findings

import (
	"slices"

	"portgauge/collector/internal/report"
)

// Fold makes one finding of a cause and those that it explains. causeOf gives the subject of the
// cause for the subject of each. Of two findings with one subject, the first stands for both.
func Fold(all []report.Finding, causeOf map[string]string) []report.Finding {
	first := map[string]int{}
	for i, finding := range slices.Backward(all) {
		if finding.Severity != report.OK {
			first[finding.Subject] = i
		}
	}
	root := func(subject string) (int, bool) {
		// A pool may wait on a destination, which waits on a listener. No chain is longer.
		for range 3 {
			if _, present := first[causeOf[subject]]; present {
				subject = causeOf[subject]
			}
		}
		i, found := first[subject]
		return i, found
	}

	merged, folded := slices.Clone(all), make([]bool, len(all))
	for i, finding := range all {
		if into, found := root(finding.Subject); found && into != i {
			if folded[i] = true; finding.Severity != report.OK {
				absorb(&merged[into], finding)
			}
		}
	}
	kept := merged[:0]
	for i, finding := range merged {
		if !folded[i] {
			kept = append(kept, finding)
		}
	}
	return kept
}

func absorb(cause *report.Finding, victim report.Finding) {
	cause.Severity = report.Worse(cause.Severity, victim.Severity)
	cause.FailedConnects += victim.FailedConnects
	cause.AffectsOmitted += victim.AffectsOmitted
	if cause.Pool == nil && victim.Pool != nil {
		cause.Pool = victim.Pool
		cause.Summary += " " + (&facts{}).say("more/fills-pool")
	}
	for _, subject := range append([]string{victim.Subject}, victim.Affects...) {
		switch {
		case subject == cause.Subject || slices.Contains(cause.Affects, subject):
		case len(cause.Affects) < report.MaxAffects:
			cause.Affects = append(slices.Clip(cause.Affects), subject)
		default:
			cause.AffectsOmitted++
		}
	}
}
