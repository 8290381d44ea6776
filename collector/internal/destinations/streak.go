package destinations

import "time"

// How long a streak waits for a client that has stopped trying. One that backs off gets three times its last pause.
const shortestWait, longestWait = 5 * time.Minute, time.Hour

// longPause is more than a steady retry leaves between two samples.
const longPause = 25 * time.Second

// A streak is a run of samples in which a destination failed nearly always, or was slow. Samples with no connects don't end it.
type streak struct {
	Since time.Time     `json:"since"`
	Last  time.Time     `json:"last"`
	Count int           `json:"count"`
	Pause time.Duration `json:"pause_ns,omitempty"` // between its last two samples

	LongPauses int           `json:"long_pauses,omitempty"`
	Silence    time.Duration `json:"silence_ns,omitempty"` // the long pauses together
}

func (s *streak) active() bool { return !s.Since.IsZero() }

func (s *streak) extend(now time.Time, count int) {
	if !s.active() {
		s.Since, s.Last = now, now
	}
	if pause := now.Sub(s.Last); pause > longPause {
		s.LongPauses, s.Silence = s.LongPauses+1, s.Silence+pause
	}
	// Several retries can fall in neighbouring samples, so a long pause is forgotten only by halves.
	s.Pause = max(now.Sub(s.Last), s.Pause/2)
	s.Last, s.Count = now, s.Count+count
}

// length leaves out a single long pause, which may lie between two short outages. A second one shows a client that retries slowly.
func (s *streak) length() time.Duration {
	if s.LongPauses == 1 {
		return s.Last.Sub(s.Since) - s.Silence
	}
	return s.Last.Sub(s.Since)
}

// abandoned is true once the client seems to have stopped for good.
func (s *streak) abandoned(now time.Time) bool {
	return s.active() && now.Sub(s.Last) > min(max(shortestWait, 3*s.Pause), longestWait)
}
