package metrics

import (
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// The network namespace is "netns", since Kubernetes gives each target a "namespace" of its own.
var poolLabels = []string{"kind", "protocol", "netns", "source", "destination"}

var (
	buildInfo  = describe("build_info", "The collector's version.", "version")
	severity   = describe("severity", "1 for the severity that this host has, and 0 for the others.", "severity")
	coverage   = describe("coverage", "1 if the feature is measured; 'portgauge check' says why one is not.", "feature")
	lastUpdate = describe("last_update_timestamp_seconds", "When the collector last brought these figures up to date.")
	findings   = describe("findings", "Findings, by cause, by pool or destination, and by the first process that they name.",
		slices.Concat([]string{"code", "severity", "process"}, poolLabels)...)

	poolSize     = describe("pool_size_ports", "The ports in the pool's range.", poolLabels...)
	poolFree     = describe("pool_free_ports", "How many more calls would get a port now.", poolLabels...)
	poolFreeFast = describe("pool_free_fast_ports", "How many more calls would get a port before the slow search begins.", poolLabels...)
	poolHeld     = describe("pool_held_ports", "The ports that are not free, by what holds them.", slices.Concat(poolLabels, []string{"holder"})...)
	poolExact    = describe("pool_exact", "0 where the collector had to infer who chose a port.", poolLabels...)
	poolBalanced = describe("pool_balanced", "1 while 'portgauge balance' fills both halves of the pool evenly.", poolLabels...)
	poolSlowIn   = describe("pool_slow_in_seconds", "The forecast time until the slow search begins.", poolLabels...)
	poolEmptyIn  = describe("pool_empty_in_seconds", "The forecast time until no port is left.", poolLabels...)
	poolsOmitted = describe("pools_omitted", "The pools beyond the worst 50, which have no series.")

	destinationSeverity = describe("destination_severity", "1, for the severity that a busy or failing destination has.", "netns", "destination", "name", "severity")

	connects        = describe("connects_total", "TCP connects attempted.")
	connectFailures = describe("connect_failures_total", "TCP connects that failed.", "reason")
	slowSearches    = describe("connect_slow_searches_total", "Port searches that ended in the slow half of the range.")
	untracked       = describe("connects_untracked_total", "Connects that a full map kept from their pool's figures.")
	searchTime      = describe("connect_search_seconds", "The kernel's time in finding a port, for searches that found one.")
	handshakeTime   = describe("connect_handshake_seconds", "The time from SYN to an established connection.")

	probeUp   = describe("probe_up", "1 if the probed port answered.", "probe", "target")
	probeTime = describe("probe_connect_seconds", "The time that the latest probe took to connect.", "probe", "target")

	panelUp          = describe("panel_up", "0 if the last request to the panel failed.")
	reportsDelivered = describe("reports_delivered_total", "Reports that the panel acknowledged.")
	reportsWaiting   = describe("reports_waiting", "Reports in the spool.")
	reportsDropped   = describe("reports_dropped_total", "Reports that were given up on.", "reason")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("portgauge_"+name, help, labels, nil)
}

// A scrape writes series. One that came twice, or with a label that isn't
// UTF-8, would fail them all; and labels hold names that anyone may choose.
type scrape struct {
	out  chan<- prometheus.Metric
	seen map[seriesKey]bool
}

type seriesKey struct {
	desc   *prometheus.Desc
	labels string
}

func (s scrape) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s.write(desc, prometheus.GaugeValue, value, labels)
}

func (s scrape) counter(desc *prometheus.Desc, value uint64, labels ...string) {
	s.write(desc, prometheus.CounterValue, float64(value), labels)
}

func (s scrape) flag(desc *prometheus.Desc, set bool, labels ...string) {
	if set {
		s.gauge(desc, 1, labels...)
	} else {
		s.gauge(desc, 0, labels...)
	}
}

// optional writes nothing for what wasn't measured.
func (s scrape) optional(desc *prometheus.Desc, value *int, labels ...string) {
	if value != nil {
		s.gauge(desc, float64(*value), labels...)
	}
}

func (s scrape) write(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels []string) {
	valid := make([]string, len(labels))
	for i, label := range labels {
		valid[i] = strings.ToValidUTF8(label, "\uFFFD")
	}
	if key := (seriesKey{desc, strings.Join(valid, "\xff")}); !s.seen[key] {
		s.seen[key] = true
		s.out <- prometheus.MustNewConstMetric(desc, kind, value, valid...)
	}
}
