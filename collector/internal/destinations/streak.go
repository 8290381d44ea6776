package destinations

import "time"

// How long a streak waits for a client that has stopped trying. One that backs off gets three times its last pause.
const shortestWait, longestWait = 5 * time.Minute, time.Hour

// A streak is a run of samples in which a destination failed nearly always, or was slow. Samples with no connects don't end it.
type streak struct {
	Since time.Time     `json:"since"`
	Last  time.Time     `json:"last"`
	Count int           `json:"count"`
	Pause time.Duration `json:"pause_ns,omitempty"` // between its last two samples
}

func (s *streak) active() bool { return !s.Since.IsZero() }

func (s *streak) extend(now time.Time, count int) {
	if !s.active() {
		s.Since, s.Last = now, now
	}
	// Several retries can fall in neighbouring samples, so a long pause is forgotten only by halves.
	s.Pause = max(now.Sub(s.Last), s.Pause/2)
	s.Last, s.Count = now, s.Count+count
}

func (s *streak) length() time.Duration { return s.Last.Sub(s.Since) }

// abandoned is true once the client seems to have stopped for good.
func (s *streak) abandoned(now time.Time) bool {
	return s.active() && now.Sub(s.Last) > min(max(shortestWait, 3*s.Pause), longestWait)
}
