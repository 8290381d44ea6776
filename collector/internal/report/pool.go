package report

import "time"

// A Pool is the ports that a group of sockets competes for.
type Pool struct {
	ID          string  `json:"id"`
	Kind        string  `json:"kind"`
	Protocol    string  `json:"protocol"`
	Namespace   string  `json:"namespace"`
	Source      string  `json:"source"`
	Destination *string `json:"destination"` // nil for a bind pool
	Size        int     `json:"size"`
	Free        int     `json:"free"`
	FreeMin     int     `json:"free_min"`
	FreeFast    *int    `json:"free_fast"` // nil for UDP, which has no slow half
	Exact       bool    `json:"exact"`

	DestinationName string `json:"destination_name,omitempty"`
	Balanced        bool   `json:"balanced,omitempty"`

	Severity  Severity       `json:"severity,omitempty"`
	SampledAt time.Time      `json:"sampled_at,omitzero"`
	Held      map[string]int `json:"held,omitempty"`
	Forecast  *Forecast      `json:"forecast"`
	Connects  *Connects      `json:"connects"`
	Latency   *Latency       `json:"latency"`
}

// A Forecast is in seconds from the report's time; nil where the pool isn't heading there.
type Forecast struct {
	SlowInS  *int `json:"slow_in_s"`
	EmptyInS *int `json:"empty_in_s"`
}
