package monitor

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

func TestADestinationHasItsNameEverywhere(t *testing.T) {
	onHost(t, func(h *host) {
		h.monitor.names.HostsFile = h.writeConfig("127.0.0.2 db.internal db\n")
		server := h.Listen("127.0.0.2:5432")
		server.Hold(190)
		h.call("127.0.0.2:5433", 25, unix.ECONNREFUSED)
		r := h.next()
		full, refused := h.within(r, "many-connections", report.Critical), h.within(r, "connect-refused", report.Warning)
		h.mentions(full.Summary, "db.internal (127.0.0.2:5432)")
		h.mentions(refused.Summary, "db.internal (127.0.0.2:5433)")
		if full.SubjectName != "db.internal (127.0.0.2:5432)" || r.Pools[0].DestinationName != "db.internal" || r.Destinations[0].Name != "db.internal" {
			h.fail(r, "a name is missing")
		}
	})
}

func TestTheBackendBehindDNATIsNamed(t *testing.T) {
	onRoomyHost(t, func(h *host) {
		const service = "198.18.0.100:80"
		far := h.FarNetwork()
		far.Listen("198.18.0.2:8080")
		stopped := far.Listen("198.18.0.3:8080")
		h.Check(h.monitor.names.List.Set("pod-b=198.18.0.3"))
		h.Exec("nft", `add table ip n; add chain ip n out { type nat hook output priority -100; };
			add rule ip n out ip daddr 198.18.0.100 tcp dport 80 dnat to numgen inc mod 2 map { 0 : 198.18.0.2, 1 : 198.18.0.3 } : 8080`)
		h.callAtOnce(service, 10)
		if d := h.listed(h.staysOK(), service); !slices.Equal(d.Backends, []string{"198.18.0.2:8080", "pod-b (198.18.0.3:8080)"}) {
			h.Errorf("%+v", d)
		}

		stopped.Listener.Close()
		nstest.Eventually(h, "the backend that refuses is named", func() bool {
			h.callAtOnce(service, 50)
			return strings.Contains(h.only("connect-refused", report.Warning).Summary, "the connects to pod-b (198.18.0.3:8080) fail")
		})
	})
}
