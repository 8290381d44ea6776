package monitor

import (
	"errors"
	"fmt"
	"os"
	"time"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"portgauge/collector/internal/report"
	"portgauge/collector/internal/verdict"
)

// Options say what to watch, and how to judge it.
type Options struct {
	Host          string        // the host's name in reports
	Version       string        // the collector's
	Interval      time.Duration // between reports
	Namespaces    Scope
	WatchConnects bool   // attach the eBPF hooks, if this process may
	Cgroup        string // confines the hooks; empty for the whole host
	Thorough      bool   // look at everything in every sample, whatever it costs
	Drill         bool   // this namespace is a sandbox, so reports are marked and their commands enter it
	Thresholds    verdict.Thresholds
}

// DefaultOptions watch all that this process may see.
func DefaultOptions(version string) Options {
	host, _ := os.Hostname() // validate names an empty one
	return Options{
		Host:          host,
		Version:       version,
		Interval:      time.Minute,
		Namespaces:    AllNamespaces,
		WatchConnects: true,
		Thresholds:    verdict.DefaultThresholds(),
	}
}

// AddIdentityFlags adds the flags that a drill has too.
func (o *Options) AddIdentityFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Host, "name", o.Host, "this host's `name` in reports")
	flags.StringVar(&o.Cgroup, "cgroup", o.Cgroup, "watch only the connects of this cgroup v2 `directory`")
}

// AddFlags adds the flags that check and run share.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.AddIdentityFlags(flags)
	flags.Var(&o.Namespaces, "namespaces", "the network namespaces to look at")
	t := &o.Thresholds
	flags.Float64Var(&t.WarningFastPercent, "warning-fast-percent", t.WarningFastPercent, "warn under this `percent` of a TCP pool's fast half")
	flags.Float64Var(&t.WarningUDPPercent, "warning-udp-percent", t.WarningUDPPercent, "warn under this `percent` of a UDP pool")
	flags.IntVar(&t.WarningSlowSearches, "warning-slow-searches", t.WarningSlowSearches, "warn at this `number` of slow searches in a pool within a minute")
	flags.Float64Var(&t.CriticalPercent, "critical-percent", t.CriticalPercent, "critical under this `percent` of a pool")
	flags.DurationVar(&t.WarningWithin, "warning-within", t.WarningWithin, "warn when a pool will get slow within this `time`")
	flags.DurationVar(&t.CriticalWithin, "critical-within", t.CriticalWithin, "critical when a pool will run out within this `time`")
}

func (o Options) validate() error {
	if length := utf8.RuneCountInString(o.Host); length == 0 || length > report.MaxName {
		return fmt.Errorf("the host's name must be 1 to %d characters: give one with --name", report.MaxName)
	}
	if o.Interval < time.Second || o.Interval > 24*time.Hour {
		return errors.New("the interval must be from 1s to 24h")
	}
	return o.Thresholds.Validate()
}

// A Scope says which network namespaces are looked at.
type Scope string

const (
	OwnNamespace  Scope = "own"
	AllNamespaces Scope = "all"
)

func (s *Scope) String() string { return string(*s) }

// Type is the value's name in --help.
func (*Scope) Type() string { return "own|all" }

// Set parses a flag's value.
func (s *Scope) Set(text string) error {
	if Scope(text) != OwnNamespace && Scope(text) != AllNamespaces {
		return errors.New("must be own or all")
	}
	*s = Scope(text)
	return nil
}
