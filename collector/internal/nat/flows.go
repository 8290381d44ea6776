// Package nat counts the ports of source NAT: this host's, from conntrack's
// flows and the rules that made them, and that of a NAT elsewhere whose limit the user has stated.
package nat

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// From linux/netfilter/nfnetlink_conntrack.h and nf_conntrack_common.h.
const (
	getFlows = 1

	attrOriginal, attrReply, attrStatus, attrProtocolInfo, attrTimeout, attrZone = 1, 2, 3, 4, 7, 18
	attrAddresses, attrPorts, attrTupleZone                                      = 1, 2, 3
	attrSourceV4, attrDestinationV4, attrSourceV6, attrDestinationV6             = 1, 2, 3, 4
	attrProtocol, attrSourcePort, attrDestinationPort                            = 1, 2, 3
	attrTCP, attrTCPState                                                        = 1, 1

	statusAssured, statusSourceNAT = 1 << 2, 1 << 4
)

// An address is an IPv4 address, or the index of an IPv6 one in its table.
type address uint32

// A flow is one conntrack entry, as the outside sees it. It is small, since a table may have millions.
type flow struct {
	source, destination address // after translation
	inside, asked       address // the same two before it

	port, destinationPort, askedPort uint16
	expiresIn                        uint16 // seconds

	kind     flowKind
	tcpState uint8

	translated, assured, zoned bool
}

type flowKind uint8

const (
	isIPv6 flowKind = 1 << iota
	isUDP
)

// A table is a namespace's flows.
type table struct {
	flows   []flow
	ipv6    [][16]byte
	indexOf map[[16]byte]address
}

// readFlows takes every flow, since one that was not translated also keeps its port from those that are.
func readFlows(expected int) (*table, error) {
	conn, err := dial()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	t := &table{flows: make([]flow, 0, expected+expected/16), indexOf: map[[16]byte]address{}}
	if err := dump(conn, unix.NFNL_SUBSYS_CTNETLINK, getFlows, unix.AF_UNSPEC, nil, t.add); err != nil {
		return nil, fmt.Errorf("listing conntrack's flows: %w", err)
	}
	t.indexOf = nil
	return t, nil
}

func (t *table) add(entry []byte) {
	var f flow
	var original, reply []byte
	var status uint32
	for len(entry) > 0 {
		kind, value, rest := nextAttribute(entry)
		switch entry = rest; kind {
		case attrOriginal:
			original = value
		case attrReply:
			reply = value
		case attrStatus:
			status = number(value)
		case attrTimeout:
			f.expiresIn = uint16(min(number(value), math.MaxUint16))
		case attrProtocolInfo:
			f.tcpState = uint8(number(attribute(value, attrTCP, attrTCPState)))
		case attrZone:
			f.zoned = true
		}
	}
	out, back := readTuple(original), readTuple(reply)
	switch {
	case !out.isWhole() || !back.isWhole() || len(out.source) != len(back.source):
		return
	case back.protocol == unix.IPPROTO_UDP:
		f.kind |= isUDP
	case back.protocol != unix.IPPROTO_TCP:
		return
	}
	if len(back.source) == 16 {
		f.kind |= isIPv6
	}
	f.source, f.port = t.intern(back.destination), back.destinationPort
	f.destination, f.destinationPort = t.intern(back.source), back.sourcePort
	f.inside, f.asked, f.askedPort = t.intern(out.source), t.intern(out.destination), out.destinationPort
	f.translated, f.assured, f.zoned = status&statusSourceNAT != 0, status&statusAssured != 0, f.zoned || back.zoned
	t.flows = append(t.flows, f)
}

type tuple struct {
	protocol                    uint8
	source, destination         []byte
	sourcePort, destinationPort uint16
	zoned                       bool
}

func (t tuple) isWhole() bool {
	return len(t.source) == len(t.destination) && (len(t.source) == 4 || len(t.source) == 16)
}

func readTuple(data []byte) tuple {
	addresses, ports := attribute(data, attrAddresses), attribute(data, attrPorts)
	t := tuple{
		source: attribute(addresses, attrSourceV4), destination: attribute(addresses, attrDestinationV4),
		protocol: uint8(number(attribute(ports, attrProtocol))), zoned: attribute(data, attrTupleZone) != nil,
		sourcePort: uint16(number(attribute(ports, attrSourcePort))), destinationPort: uint16(number(attribute(ports, attrDestinationPort))),
	}
	if t.source == nil {
		t.source, t.destination = attribute(addresses, attrSourceV6), attribute(addresses, attrDestinationV6)
	}
	return t
}

func (t *table) intern(raw []byte) address {
	if len(raw) == 4 {
		return address(binary.BigEndian.Uint32(raw))
	}
	index, known := t.indexOf[[16]byte(raw)]
	if !known {
		index = address(len(t.ipv6))
		t.ipv6, t.indexOf[[16]byte(raw)] = append(t.ipv6, [16]byte(raw)), index
	}
	return index
}

func (t *table) addr(kind flowKind, a address) netip.Addr {
	if kind&isIPv6 != 0 {
		return netip.AddrFrom16(t.ipv6[a])
	}
	return netip.AddrFrom4([4]byte{byte(a >> 24), byte(a >> 16), byte(a >> 8), byte(a)})
}

// sortByPool keeps the flows that hold a port of a translated address, with those of each pool side by side.
func (t *table) sortByPool() {
	type end struct {
		kind flowKind
		address
	}
	translatedTo := map[end]bool{}
	for i := range t.flows {
		if f := &t.flows[i]; f.translated {
			translatedTo[end{f.kind, f.source}] = true
		}
	}
	kept := t.flows[:0]
	for _, f := range t.flows {
		if !f.translated && !translatedTo[end{f.kind, f.source}] {
			// A flow that came in holds the port that it came to.
			f.source, f.port, f.destination, f.destinationPort = f.asked, f.askedPort, f.source, f.port
			if f.inside = f.source; !translatedTo[end{f.kind, f.source}] {
				continue
			}
		}
		kept = append(kept, f)
	}
	t.flows = kept
	slices.SortFunc(t.flows, comparePools)
}

func comparePools(a, b flow) int {
	switch {
	case a.destination != b.destination:
		return cmp.Compare(a.destination, b.destination)
	case a.destinationPort != b.destinationPort:
		return cmp.Compare(a.destinationPort, b.destinationPort)
	case a.source != b.source:
		return cmp.Compare(a.source, b.source)
	}
	return cmp.Compare(a.kind, b.kind)
}
