package daemon

import (
	"slices"
	"strings"
	"testing"

	"portgauge/collector/internal/report"
)

func TestTheLogTellsOfEachFurtherTroubleOnce(t *testing.T) {
	var output strings.Builder
	changes := changeLog{log: NewLog(&output)}
	db := report.Finding{Subject: "db", Code: "connect-refused", Severity: report.Warning}
	cache := report.Finding{Subject: "cache", Code: "connect-refused", Severity: report.Warning}
	dark := report.Finding{Subject: "cache", Code: "syn-unanswered", Severity: report.Warning}
	for _, findings := range [][]report.Finding{{db}, {db, cache}, {db, cache}, {db, dark}, {dark}} {
		changes.note(report.Report{Severity: report.Warning, Findings: findings})
	}
	changes.note(report.Report{Severity: report.OK})
	wants := []string{"host is warning", "subject=cache code=connect-refused", "subject=cache code=syn-unanswered", `gone" subject=db`, "host is ok"}
	if !slices.EqualFunc(strings.Split(strings.TrimSpace(output.String()), "\n"), wants, strings.Contains) {
		t.Fatal(&output)
	}
}
