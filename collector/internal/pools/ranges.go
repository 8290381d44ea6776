package pools

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sockets"
)

// An OwnRange is ports that a program picks from by itself.
type OwnRange struct {
	Protocol sockets.Protocol
	Ports    ports.Range
}

// Privileged is where bindresvport() picks: from 600 up, and from 512 once those are taken.
var Privileged = ports.Range{Low: 512, High: 1023}

// privilegedInUse is how many of them show that something picks there. A few are the ports of services.
const privilegedInUse = 16

func (r OwnRange) String() string { return string(r.Protocol) + "/" + r.Ports.Dashed() }

// A RangeCensus gathers one namespace's sockets for the pools of programs' own ranges.
type RangeCensus struct {
	ranges   OwnRanges
	declared int // how many of them, from the first, the user gave
	censuses []*Census
}

// NewRangeCensus counts the declared ranges, and the privileged ports unless one of those overlaps them.
func NewRangeCensus(declared OwnRanges) *RangeCensus {
	c := &RangeCensus{ranges: slices.Clone(declared), declared: len(declared)}
	for _, protocol := range []sockets.Protocol{sockets.TCP, sockets.UDP} {
		if !slices.ContainsFunc(declared, func(r OwnRange) bool { return r.Protocol == protocol && r.Ports.Overlaps(Privileged) }) {
			c.ranges = append(c.ranges, OwnRange{protocol, Privileged})
		}
	}
	c.censuses = make([]*Census, len(c.ranges))
	return c
}

// Smallest is the size of the smallest range.
func (c *RangeCensus) Smallest() int {
	return slices.MinFunc(c.ranges, func(a, b OwnRange) int { return a.Ports.Size() - b.Ports.Size() }).Ports.Size()
}

// Add takes a listener before its connections.
func (c *RangeCensus) Add(s *sockets.Socket) {
	// The program that set SO_REUSEADDR then will set it again, and so may bind to the same port.
	if s.State == sockets.TimeWait && s.ReusesAddress {
		return
	}
	for i, r := range c.ranges {
		if r.Ports.Has(s.Source.Port()) && r.Protocol == s.Protocol {
			c.census(i).Add(s)
		}
	}
}

func (c *RangeCensus) census(i int) *Census {
	if c.censuses[i] == nil {
		// ip_local_reserved_ports doesn't stop a bind() to a port of the program's choice.
		c.censuses[i] = NewCensus(kernel.Settings{Range: c.ranges[i].Ports, Reserved: new(ports.Set)})
	}
	return c.censuses[i]
}

// Pools counts each range on each address that has a socket in it. With unused set, a declared
// range that has none is counted too. Each pool is valid only during its call to found.
func (c *RangeCensus) Pools(sight sockets.Sight, unused bool, found func(*Pool)) {
	for i, r := range c.ranges {
		declared := i < c.declared
		if c.censuses[i] == nil && !(declared && unused) {
			continue
		}
		t := tally{Census: c.census(i), sight: sight}
		sources := slices.Concat(slices.Collect(maps.Keys(t.tcp.bySource)), slices.Collect(maps.Keys(t.udp.bySource)))
		if len(sources) == 0 {
			sources = append(sources, netip.IPv4Unspecified())
		}
		t.countBinds(r.Protocol, newCounter(t.settings, 0, false), sources, func(counted Pool) {
			t.pool = Pool{Key: counted.Key, Usage: counted.Usage, Size: r.Ports.Size(), Free: r.Ports.Size() - sum(counted.Held[:])}
			t.pool.Kind, t.pool.Ports = Range, r.Ports
			t.pool.Exact = counted.Exact && (r.Protocol == sockets.UDP || sight.IdleBound && (sight.Kernel || counted.Lingering.Total() == 0))
			if declared || t.pool.Used() >= privilegedInUse {
				found(&t.pool)
			}
		})
	}
}

// InRange picks the sockets that hold a port of a range pool.
func (k Key) InRange(s *sockets.Socket) bool {
	return s.Protocol == k.Protocol && k.Ports.Has(s.Source.Port()) && overlap(k.Source, s.Source.Addr(), s.IPv6Only)
}

// OwnRanges is the value of --port-range.
type OwnRanges []OwnRange

const maxOwnRanges = 32

// Around is the declared or privileged range that holds all of these ports, or else zero.
func (r OwnRanges) Around(tried OwnRange) OwnRange {
	for _, each := range append(slices.Clip(r), OwnRange{tried.Protocol, Privileged}) {
		if each.Protocol == tried.Protocol && each.Ports.Has(tried.Ports.Low) && each.Ports.Has(tried.Ports.High) {
			return each
		}
	}
	return OwnRange{}
}

// Set adds a range such as tcp/20000-20199, or several with commas between them.
func (r *OwnRanges) Set(text string) error {
	for each := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(each) == "" {
			continue
		}
		protocol, span, _ := strings.Cut(strings.ToLower(each), "/")
		parsed, err := ports.ParseRange(span)
		added := OwnRange{sockets.Protocol(strings.TrimSpace(protocol)), parsed}
		switch {
		case err != nil || added.Protocol != sockets.TCP && added.Protocol != sockets.UDP:
			return errors.New("write tcp/LOW-HIGH or udp/LOW-HIGH, such as tcp/20000-20199, with the lower port first and ports up to 65535")
		case parsed.Low == 0 || parsed.Size() < 2:
			return errors.New("a range has at least two ports, and starts at 1 or above")
		case slices.Contains(*r, added):
		case len(*r) == maxOwnRanges:
			return fmt.Errorf("the limit is %d ranges", maxOwnRanges)
		default:
			*r = append(*r, added)
		}
	}
	return nil
}

// Append is Set, for pflag.SliceValue.
func (r *OwnRanges) Append(text string) error { return r.Set(text) }

// Replace drops the ranges so far.
func (r *OwnRanges) Replace(texts []string) error {
	*r = nil
	return r.Set(strings.Join(texts, ","))
}

// GetSlice gives each range as text.
func (r *OwnRanges) GetSlice() (texts []string) {
	for _, each := range *r {
		texts = append(texts, each.String())
	}
	return texts
}

func (r *OwnRanges) String() string { return strings.Join(r.GetSlice(), ",") }

// Type is the value's name in --help.
func (*OwnRanges) Type() string { return "range" }
