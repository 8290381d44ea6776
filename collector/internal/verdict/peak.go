package verdict

import (
	"time"

	"portgauge/collector/internal/report"
)

// A Peak makes a severity rise at once, and fall only after it has stayed lower. Its zero value is ready.
type Peak struct{ warningAt, criticalAt time.Time }

// Hold adds a measured severity, and returns the worst of the last span.
func (p *Peak) Hold(measured report.Severity, at time.Time, span time.Duration) report.Severity {
	switch measured {
	case report.Critical:
		p.criticalAt = at
	case report.Warning:
		p.warningAt = at
	}
	switch {
	case at.Sub(p.criticalAt) < span:
		return report.Critical
	case at.Sub(p.warningAt) < span:
		return report.Warning
	}
	return report.OK
}
