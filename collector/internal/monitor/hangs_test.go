package monitor

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestAHungBackendIsNamedBeforeItsClient(t *testing.T) {
	onHost(t, func(h *host) {
		server := h.FarNetwork().Listen("198.18.0.2:80")
		held := server.Hold(190)
		say := func(from func(nstest.Connection) blocking.Socket) {
			for _, c := range held {
				unix.Write(int(from(c)), []byte("hello"))
			}
			time.Sleep(longWait + 50*time.Millisecond)
		}
		client, backend := func(c nstest.Connection) blocking.Socket { return c.Client }, func(c nstest.Connection) blocking.Socket { return c.Server }
		blamesClient := func() {
			if f := h.only("many-connections", report.Critical); !strings.HasPrefix(f.Summary, "monitor.test holds") {
				h.Error(f.Summary)
			}
		}
		blamesClient()
		say(client)
		if f := h.only("many-connections", report.Critical); !strings.HasPrefix(f.Summary, "198.18.0.2:80 is not replying: 190 connections from monitor.test") || f.Relief == nil {
			h.Errorf("%+v", f)
		}
		say(backend)
		blamesClient()
	})
}

func TestABackendThatStopsAcceptingIsNamedBeforeItsClient(t *testing.T) {
	onHost(t, func(h *host) {
		h.Await(h.knock(h.Listen("127.0.0.1:80"), 190)...)
		h.mentions(h.only("many-connections", report.Critical).Summary, "127.0.0.1:80, which monitor.test serves, is not accepting: 190")
	})
}
