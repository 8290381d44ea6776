package destinations

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"portgauge/collector/internal/connects"
	"portgauge/collector/internal/report"
)

func TestOnlyFailuresAfterACauseRaiseAnAlarm(t *testing.T) {
	// Each word is a sample: WAITING/TIMED OUT/LATE/FAST/REFUSED. The cause ends in the first.
	for name, c := range map[string]struct{ samples, want string }{
		"those that wait succeed late":   {"50/0/0/9/0 25/0/25/9/0 0/0/25/9/0 0/0/0/9/0", "oooo"},
		"those that wait time out":       {"50/0/0/0/0 50/0/0/0/0 50/0/0/0/0 50/0/0/0/0 0/50/0/0/0", "ooooo"},
		"it was cured within the sample": {"0/40/0/9/0 0/1/0/9/0", "oo"},
		"one refusal":                    {"0/0/0/0/1 0/0/0/9/0", "oo"},
		"it goes on timing out":          {"0/40/0/0/0 0/40/0/0/0 0/40/0/0/0 0/40/0/0/0", "owwc"},
		"more and more wait":             {"50/0/0/0/0 90/0/0/0/0", "ow"},
		"new ones take their place":      {"50/0/0/0/0 50/50/0/0/0", "ow"},
		"they wait for too long":         {strings.Repeat("50/0/0/0/0 ", 16), strings.Repeat("o", 15) + "w"},
		"it refuses now":                 {"0/0/0/0/25", "w"},
		"the trouble returns":            {"50/0/0/9/0 0/0/0/9/0 0/25/0/0/0", "oow"},
	} {
		b, got := newBench(t), ""
		sample := func(word string) {
			var waiting, late, fast, refused int
			var timedOut uint64
			fmt.Sscanf(word, "%d/%d/%d/%d/%d", &waiting, &timedOut, &late, &fast, &refused)
			b.add(db, refused, append(times(late, 3*time.Second), times(fast, time.Millisecond)...)...)
			lost := report.Connects{Attempted: timedOut, Failed: timedOut, Unanswered: timedOut, TimedOut: timedOut}
			b.Add(keyOf(db), &connects.Tally{Programs: map[connects.Program]*connects.Calls{{Name: "app"}: {Connects: lost}}}, b.now)
			b.SetSockets("host", map[netip.AddrPort]Sockets{keyOf(db).Address: {Waiting: waiting, Stuck: waiting}}, b.now)
			b.next(db)
		}
		sample("0/0/0/50/0")
		sample("50/30/0/0/0")
		d := b.Find(keyOf(db))
		if d.Severity != report.Warning {
			t.Fatalf("%s: the cause left it %s", name, d.Severity)
		}
		for i, word := range strings.Fields(c.samples) {
			if sample(word); i == 0 {
				b.CauseEnded(d)
			}
			got += string(d.Severity[:1])
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
