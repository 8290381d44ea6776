package monitor

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"portgauge/collector/internal/balance"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestBalancingIsOfferedOnlyWhereItWouldHelp(t *testing.T) {
	for name, c := range map[string]struct {
		destinations, each int
		leaks, offered     bool
	}{
		"slow":                      {1, 120, false, true},
		"running out":               {1, 190, false, false},
		"leaking":                   {1, 120, true, false},
		"several busy destinations": {4, 120, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			onHost(t, func(h *host) {
				for i := range c.destinations {
					if held := h.Listen(fmt.Sprint("127.0.0.1:", 80+i)).Hold(c.each); c.leaks {
						nstest.CloseWait(held)
					}
				}
				r := h.next()
				if relief := r.Findings[0].Relief; (relief != nil && strings.Contains(*relief, "portgauge balance")) != c.offered {
					h.fail(r, "want offered: %v", c.offered)
				}
			})
		})
	}
}

func TestNoCliffIsForecastWhileABalancerIsReady(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.Listen("127.0.0.1:80")
		var r report.Report
		for range 30 { // the samples that make a trend
			server.Hold(2)
			r = h.next()
		}
		if ahead := r.Pools[0].Forecast; ahead == nil || ahead.SlowInS == nil {
			h.fail(r, "no cliff is forecast")
		}

		balancer, err := balance.Open(balance.Options{Log: slog.New(slog.DiscardHandler)})
		h.Check(err)
		defer balancer.Start(h.Context())()
		nstest.Eventually(h, "the balancer is ready", func() bool {
			settings, _ := kernel.ReadSettings()
			return settings.Balancer == kernel.BalancerReady
		})
		server.Hold(2)
		r = h.next()
		if pool := r.Pools[0]; pool.Balanced || pool.Forecast.SlowInS != nil || pool.Forecast.EmptyInS == nil {
			h.fail(r, "want only the end of the ports forecast")
		}
	})
}
