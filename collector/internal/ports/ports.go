// Package ports holds sets and ranges of port numbers.
package ports

import (
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
)

// A Range includes both of its ends.
type Range struct{ Low, High uint16 }

// Size is how many ports it has.
func (r Range) Size() int { return int(r.High) - int(r.Low) + 1 }

// Has says whether the port is in the range.
func (r Range) Has(port uint16) bool { return r.Low <= port && port <= r.High }

// String is the form that ip_local_port_range takes.
func (r Range) String() string { return fmt.Sprint(r.Low, r.High) }

// Dashed is the form that people and firewalls write, such as "8000-8010".
func (r Range) Dashed() string { return fmt.Sprintf("%d-%d", r.Low, r.High) }

// Overlaps says whether the two have a port in common.
func (r Range) Overlaps(other Range) bool { return r.Low <= other.High && other.Low <= r.High }

// ParseRange reads two ports, such as "32768\t60999" or "8000-8010".
func ParseRange(text string) (Range, error) {
	ends := strings.Fields(strings.Replace(text, "-", " ", 1))
	if len(ends) == 0 || len(ends) > 2 {
		return Range{}, fmt.Errorf("%q is not a range of ports", text)
	}
	low, lowErr := strconv.ParseUint(ends[0], 10, 16)
	high, highErr := strconv.ParseUint(ends[len(ends)-1], 10, 16)
	if lowErr != nil || highErr != nil || low > high {
		return Range{}, fmt.Errorf("%q is not a range of ports", text)
	}
	return Range{uint16(low), uint16(high)}, nil
}

// A Set's zero value is empty.
type Set [1 << 16 / 64]uint64

// Has says whether the port is in the set.
func (s *Set) Has(port uint16) bool { return s[port/64]&(1<<(port%64)) != 0 }

// Add puts the port in the set.
func (s *Set) Add(port uint16) { s[port/64] |= 1 << (port % 64) }

// Remove takes the port out of the set.
func (s *Set) Remove(port uint16) { s[port/64] &^= 1 << (port % 64) }

// AddRange puts all of a range in the set.
func (s *Set) AddRange(r Range) {
	for port := int(r.Low); port <= int(r.High); port++ {
		s.Add(uint16(port))
	}
}

// All yields the ports in rising order.
func (s *Set) All() iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(uint16(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// CountIn is how many of the set's ports are in the range.
func (s *Set) CountIn(r Range) int {
	count := 0
	for port := range s.All() {
		if r.Has(port) {
			count++
		}
	}
	return count
}

// String is the form that ip_local_reserved_ports takes, such as "80,8000-8010".
func (s *Set) String() string {
	var runs []string
	for port := range s.All() {
		if port > 0 && s.Has(port-1) {
			continue
		}
		last := port
		for last < 65535 && s.Has(last+1) {
			last++
		}
		if last == port {
			runs = append(runs, fmt.Sprint(port))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", port, last))
		}
	}
	return strings.Join(runs, ",")
}

// ParseSet reads what String writes.
func ParseSet(text string) (*Set, error) {
	set := new(Set)
	if strings.TrimSpace(text) == "" {
		return set, nil
	}
	for run := range strings.SplitSeq(text, ",") {
		r, err := ParseRange(run)
		if err != nil {
			return nil, err
		}
		set.AddRange(r)
	}
	return set, nil
}
