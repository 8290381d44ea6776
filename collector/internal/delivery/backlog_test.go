package delivery

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"portgauge/collector/internal/nstest"
)

// postponeUpTo answers as a panel whose history is paused, to a request whose reports are all old.
func postponeUpTo(lastOld uint64, seconds string) script {
	return func(w http.ResponseWriter, r request) bool {
		if slices.Max(r.seqs) > lastOld {
			return false
		}
		w.Header().Set("X-Backlog-After", seconds)
		w.Header().Set("Retry-After", "600")
		return answerProblem(http.StatusServiceUnavailable, "History is paused.")(w, r)
	}
}

func (s *testSender) awaitWaiting(count int) {
	s.t.Helper()
	nstest.Eventually(s.t, "only the backlog waits", func() bool { return s.Stats().Waiting == count })
}

func TestAPostponedBacklogWaitsThroughARestartAndNewReportsDoNot(t *testing.T) {
	p := startPanel(t, postponeUpTo(100, "86400"))
	options := Options{URL: p.URL, StateDir: t.TempDir()}
	s := startSender(t, options)
	s.backlog(1, 100, "edge")
	s.send(101, 101)
	s.awaitLog("History is paused")
	s.send(102, 110)
	s.awaitWaiting(100)
	if s.logged("old reports") != 1 || s.logged("WARN") > 0 || s.Stats().Failing {
		t.Fatal(s.log(), s.Stats())
	}
	if err := s.stop(time.Minute); err == nil || !strings.Contains(err.Error(), "100 kept for the next run, 0 lost: the panel asked") {
		t.Fatal(err)
	}
	requests, stored := p.seen()
	withOld := slices.DeleteFunc(requests, func(r request) bool { return slices.Min(r.seqs) > 100 })
	if len(withOld) != 1 || len(stored) != 10 {
		t.Fatal(len(withOld), stored)
	}

	p.follow(nil)
	startSender(t, options).deliver(111)
	if _, stored := p.seen(); len(stored) != 111 {
		t.Fatal(stored)
	}
}

func TestAPostponedBacklogGoesByItselfWhenItsTimeComes(t *testing.T) {
	t.Parallel()
	p := startPanel(t, postponeUpTo(3, "1"))
	s := startSender(t, Options{URL: p.URL})
	s.backlog(1, 2, "edge")
	s.send(3, 3) // even the newest is old, as after an outage
	s.awaitLog("History is paused")
	p.follow(nil)
	s.awaitEmpty()
	if requests, stored := p.seen(); requests[1].at.Sub(requests[0].at) < time.Second || len(stored) != 3 {
		t.Fatal(requests[1].at.Sub(requests[0].at), stored)
	}
}

func TestOnlyA503WithSecondsPostponesTheBacklog(t *testing.T) {
	for _, c := range []struct {
		status int
		value  string
		want   time.Duration
	}{{503, "90", 90 * time.Second}, {503, "999999999999", 24 * time.Hour}, {503, "-1", 0}, {503, "soon", 0}, {503, "", 0}, {429, "90", 0}} {
		_, err := readAnswer(&http.Response{StatusCode: c.status, Header: http.Header{"X-Backlog-After": {c.value}}}, nil, 1, secret)
		if got := err.(*rejection).backlogAfter; got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}
