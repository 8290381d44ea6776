package nat

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sockets"
)

// A Stated is a NAT elsewhere, such as a cloud's, as the user describes it.
type Stated struct {
	Limit   int      // this host's ports to each destination; 0 if there is no such NAT
	Exclude Networks // reached without it; the private networks if there are none
}

// Validate refuses a limit that no NAT has.
func (s Stated) Validate() error {
	switch {
	case s.Limit < 0 || s.Limit > 65535:
		return errors.New("--nat-limit must be from 1 to 65535, or 0 for none")
	case s.Limit == 0 && len(s.Exclude) > 0:
		return errors.New("--nat-exclude needs --nat-limit")
	}
	return nil
}

// sharedAddresses are private too, in clouds and behind carriers (RFC 6598).
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func (s Stated) translates(destination netip.Addr) bool {
	switch {
	case !destination.Is4() || !destination.IsGlobalUnicast():
		return false
	case len(s.Exclude) == 0:
		return !destination.IsPrivate() && !sharedAddresses.Contains(destination)
	}
	return !slices.ContainsFunc(s.Exclude, func(network netip.Prefix) bool { return network.Contains(destination) })
}

// Outbound is one namespace's connections through a stated NAT.
type Outbound struct {
	stated    Stated
	listening ports.Set
	uses      []use
}

type use struct {
	source, destination [4]byte
	port                uint16 // the destination's
	udp                 bool
	hold                pools.Hold
	age                 uint8 // an index of pools.Ages
}

// NewOutbound begins with no sockets.
func (s Stated) NewOutbound() *Outbound { return &Outbound{stated: s} }

// Add takes a listener before its connections.
func (o *Outbound) Add(s *sockets.Socket) {
	udp := s.Protocol == sockets.UDP
	switch {
	case s.State == sockets.Listen:
		o.listening.Add(s.Source.Port())
	case s.Accepted || !udp && o.listening.Has(s.Source.Port()):
	case s.Source.Addr().Is4() && o.stated.translates(s.Destination.Addr()):
		o.uses = append(o.uses, use{
			source: s.Source.Addr().As4(), destination: s.Destination.Addr().As4(), port: s.Destination.Port(),
			udp: udp, hold: pools.HoldOf(s.State), age: uint8(min(int(s.Age/pools.AgeStep), len(pools.Ages{})-1)),
		})
	}
}

func (u use) key() pools.Key {
	key := pools.Key{Kind: pools.NAT, Protocol: sockets.TCP, Destination: netip.AddrPortFrom(netip.AddrFrom4(u.destination), u.port)}
	if u.udp {
		key.Protocol = sockets.UDP
	}
	return key
}

// Pools adds up the namespaces' connections, which all leave by the host's address. A pool and
// its details are valid only during the call to found.
func (s Stated) Pools(namespaces []*Outbound, found func(pool *pools.Pool, details func() Details)) {
	byPool := map[pools.Key][]use{}
	for _, o := range namespaces {
		for _, u := range o.uses {
			byPool[u.key()] = append(byPool[u.key()], u)
		}
	}
	var pool pools.Pool
	for key, uses := range byPool {
		pool = pools.Pool{Key: key, Size: s.Limit, Free: max(0, s.Limit-len(uses))}
		for _, u := range uses[:pool.Used()] {
			if pool.Held[u.hold]++; u.hold == pools.TimeWait {
				pool.Lingering[u.age]++
			}
		}
		found(&pool, func() Details {
			holders := map[[4]byte]Holder{}
			for _, u := range uses {
				holders[u.source] = Holder{Address: netip.AddrFrom4(u.source), Asked: key.Destination, Ports: holders[u.source].Ports + 1}
			}
			return Details{Holders: largest(holders)}
		})
	}
}

// Networks is the value of a repeatable flag.
type Networks []netip.Prefix

const maxNetworks = 1000

// Set adds a network or an address, or several with commas between them.
func (n *Networks) Set(text string) error {
	for _, each := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		network, err := netip.ParsePrefix(each)
		if address, addressErr := netip.ParseAddr(each); addressErr == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return errors.New("write a network such as 10.0.0.0/8, or an address")
		}
		if len(*n) == maxNetworks {
			return errors.New("the limit is 1000 networks")
		}
		*n = append(*n, network.Masked())
	}
	return nil
}

// Append is Set, for pflag.SliceValue.
func (n *Networks) Append(text string) error { return n.Set(text) }

// Replace drops the networks so far.
func (n *Networks) Replace(texts []string) error {
	*n = nil
	return n.Set(strings.Join(texts, ","))
}

// GetSlice gives each network as text.
func (n *Networks) GetSlice() (texts []string) {
	for _, network := range *n {
		texts = append(texts, network.String())
	}
	return texts
}

func (n *Networks) String() string { return strings.Join(n.GetSlice(), ",") }

// Type is the value's name in --help.
func (*Networks) Type() string { return "network" }
