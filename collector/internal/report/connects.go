package report

// Connects counts TCP connects, and how those that failed did.
type Connects struct {
	Attempted    uint64 `json:"attempted"`
	NoPort       uint64 `json:"no_port"`
	Refused      uint64 `json:"refused"`
	TimedOut     uint64 `json:"timed_out"` // by the kernel, or closed by the program after half a second or more
	Other        uint64 `json:"other"`     // ended with no connection in any other way, the cancelled too
	SlowSearches uint64 `json:"slow_searches"`
	Untracked    uint64 `json:"untracked"`

	Connected uint64 `json:"connected,omitzero"`
	Cancelled uint64 `json:"cancelled,omitzero"` // closed by the program within 10 ms, which is no failure
	Failed    uint64 `json:"failed"`             // NoPort, Refused, the causes below, and any rarer error

	Unanswered    uint64 `json:"unanswered,omitzero"`     // TimedOut, and those that the program closed sooner but did not cancel
	NoRoute       uint64 `json:"no_route,omitzero"`       // this host had no route, so nothing was sent
	NoSource      uint64 `json:"no_source,omitzero"`      // this host had no source address: errno 99, and not about ports
	Unreachable   uint64 `json:"unreachable,omitzero"`    // an ICMP error came back, or the neighbour did not answer ARP
	PortClash     uint64 `json:"port_clash,omitzero"`     // the program bound a source port, and that tuple was in use
	SelfConnected uint64 `json:"self_connected,omitzero"` // the socket got its destination's port, and connected to itself
}

// Add counts more's connects too.
func (c *Connects) Add(more Connects) {
	c.Attempted += more.Attempted
	c.NoPort += more.NoPort
	c.Refused += more.Refused
	c.TimedOut += more.TimedOut
	c.Other += more.Other
	c.SlowSearches += more.SlowSearches
	c.Untracked += more.Untracked
	c.Connected += more.Connected
	c.Cancelled += more.Cancelled
	c.Failed += more.Failed
	c.Unanswered += more.Unanswered
	c.NoRoute += more.NoRoute
	c.NoSource += more.NoSource
	c.Unreachable += more.Unreachable
	c.PortClash += more.PortClash
	c.SelfConnected += more.SelfConnected
}

// Latency is the two parts of a connect's time.
type Latency struct {
	Search    *Histogram `json:"search"`
	Handshake *Histogram `json:"handshake"`
}

// A Histogram's bucket i counts durations above 2^((i-1)/4) ns, up to 2^(i/4) ns.
type Histogram struct {
	Count   uint64         `json:"count"`
	SumNS   uint64         `json:"sum_ns"`
	Buckets map[int]uint64 `json:"buckets"` // never nil in a report
}

// Add counts more's durations too.
func (h *Histogram) Add(more Histogram) {
	if h.Buckets == nil {
		h.Buckets = make(map[int]uint64, len(more.Buckets))
	}
	h.Count += more.Count
	h.SumNS += more.SumNS
	for bucket, count := range more.Buckets {
		h.Buckets[bucket] += count
	}
}
