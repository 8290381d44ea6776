package spool

import (
	"testing"
	"time"
)

// A clock's wall time can be set, and its uptime can't.
type clock struct{ passed, offset time.Duration }

func openWithClock(t *testing.T, dir string) (*Spool, *clock) {
	s, _ := open(t, dir)
	c := new(clock)
	s.now = func() time.Time { return time.Now().Add(c.passed + c.offset) }
	s.uptime = func() time.Duration { return c.passed }
	return s, c
}

const year = 365 * 24 * time.Hour

func TestReportsExpireAfterADayWhateverTheClockIsSetTo(t *testing.T) {
	for _, offset := range []time.Duration{0, -year, year} {
		dir := t.TempDir()
		s, c := openWithClock(t, dir)
		add(s, 1)
		c.passed, c.offset = 2*time.Hour, offset
		add(s, 2)
		c.passed = 23 * time.Hour
		expect(t, s, "2 1", Expired, 0)
		c.passed = 25 * time.Hour
		expect(t, s, "2", Expired, 1)
		if len(files(dir)) != 1 {
			t.Fatal(files(dir))
		}
	}
}

func TestAnEarlierRunsReportsKeepTheirOrderAndGetAChanceWhateverTheirTime(t *testing.T) {
	dir := t.TempDir()
	s, c := openWithClock(t, dir)
	for i, offset := range []time.Duration{year, -year, -20 * time.Hour, 0} {
		c.offset = offset
		add(s, i+1)
	}
	s.Close()

	s, c = openWithClock(t, dir)
	add(s, 5)
	c.passed = grace - time.Minute
	expect(t, s, "5 4 3 2 1", Expired, 0)
	c.passed = grace + time.Minute
	expect(t, s, "5 4 3 1", Expired, 1)
	c.passed = 5 * time.Hour
	expect(t, s, "5 4 1", Expired, 2)
	c.passed = MaxAge + time.Minute
	expect(t, s, "", Expired, 5)
}

func TestPostponedReportsAreNotGivenAndDoNotExpire(t *testing.T) {
	s, c := openWithClock(t, t.TempDir())
	add(s, 1, 2)
	c.passed = 23 * time.Hour
	refused := s.Newest(1, 100)[0]
	add(s, 3)
	s.Postpone(refused)
	c.passed = 46 * time.Hour
	add(s, 4)
	expect(t, s, "4 3", Expired, 0)

	s.Resume()
	c.passed += grace - time.Minute
	expect(t, s, "4 3 2 1", Expired, 0)
	c.passed += 2 * time.Minute
	expect(t, s, "4", Expired, 3)
}
