package kernel

import (
	"strconv"
	"time"
)

// The settings that say how long conntrack keeps a flow that is over.
const (
	ConntrackTimeWait   = "net.netfilter.nf_conntrack_tcp_timeout_time_wait"
	ConntrackUDPTimeout = "net.netfilter.nf_conntrack_udp_timeout"
)

// ConntrackTimeouts are a namespace's values of those settings.
type ConntrackTimeouts struct{ TimeWait, UDP time.Duration }

// ReadConntrackTimeouts gives the kernel's default for one that it can't read.
func ReadConntrackTimeouts() ConntrackTimeouts {
	read := func(name string, otherwise time.Duration) time.Duration {
		text, _ := readSysctl(name)
		if seconds, err := strconv.Atoi(text); err == nil {
			return time.Duration(max(seconds, 1)) * time.Second
		}
		return otherwise
	}
	return ConntrackTimeouts{read(ConntrackTimeWait, 2*time.Minute), read(ConntrackUDPTimeout, 30*time.Second)}
}
