package verdict

import (
	"time"

	"portgauge/collector/internal/report"
)

// Searches are the recent searches for a port that went badly. Only the hooks see them.
type Searches struct {
	NoPort  int
	Program string // the one whose connects last found no port
	Slow    int
	SlowCPU time.Duration
}

// Add counts more's searches too, which are later.
func (s *Searches) Add(more Searches) {
	s.NoPort, s.Slow, s.SlowCPU = s.NoPort+more.NoPort, s.Slow+more.Slow, s.SlowCPU+more.SlowCPU
	if more.NoPort > 0 {
		s.Program = more.Program
	}
}

// Severity is what the searches say of their pool, whatever it holds now.
func (s Searches) Severity(limits Thresholds) report.Severity {
	switch {
	case s.NoPort > 0:
		return report.Critical
	case s.Slow >= limits.WarningSlowSearches:
		return report.Warning
	}
	return report.OK
}
