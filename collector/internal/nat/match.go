package nat

import (
	"bytes"
	"encoding/binary"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/ports"
)

// A subject is what is known of a flow's first packet, as the rules saw it.
type subject struct {
	protocol    uint8
	inside      netip.Addr
	destination netip.AddrPort
	device      string // by which it left; empty if that is not known
}

// An answer may be maybe, since conntrack doesn't keep all that a rule can test.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func answerOf(holds bool) answer {
	if holds {
		return yes
	}
	return no
}

type condition func(*subject) answer

func unknowable(*subject) answer { return maybe }

func all(conditions []condition, flow *subject) answer {
	least := yes
	for _, each := range conditions {
		if least = min(least, each(flow)); least == no {
			break
		}
	}
	return least
}

func notAll(conditions []condition) condition {
	return func(flow *subject) answer { return yes - all(conditions, flow) }
}

// A field gives the bytes that a rule loads into a register, or nil if they are not known. It may itself be nil.
type field func(*subject) []byte

func family(flow *subject) []byte {
	if flow.inside.Is4() {
		return []byte{unix.NFPROTO_IPV4}
	}
	return []byte{unix.NFPROTO_IPV6}
}

func destinationPort(flow *subject) []byte {
	return binary.BigEndian.AppendUint16(nil, flow.destination.Port())
}

func inFamily(table nftables.TableFamily) []condition {
	if table == nftables.TableFamilyINet {
		return nil
	}
	return []condition{compares(family, expr.CmpOpEq, []byte{byte(table)})}
}

func metaField(key expr.MetaKey) field {
	switch key {
	case expr.MetaKeyNFPROTO:
		return family
	case expr.MetaKeyL4PROTO:
		return func(flow *subject) []byte { return []byte{flow.protocol} }
	case expr.MetaKeyOIFNAME:
		return func(flow *subject) []byte {
			if flow.device == "" {
				return nil
			}
			return append([]byte(flow.device), make([]byte, unix.IFNAMSIZ)...)
		}
	}
	return nil
}

// payloadField knows the addresses and the protocol in an IP header, and the destination port.
func payloadField(e expr.Payload) field {
	switch {
	case e.Base == expr.PayloadBaseTransportHeader && e.Offset == 2 && e.Len == 2:
		return destinationPort
	case e.Base != expr.PayloadBaseNetworkHeader:
		return nil
	}
	return func(flow *subject) []byte {
		protocolAt, addressesAt := uint32(9), uint32(12)
		if flow.inside.Is6() {
			protocolAt, addressesAt = 6, 8
		}
		if e.Offset == protocolAt && e.Len == 1 {
			return []byte{flow.protocol}
		}
		addresses := append(flow.inside.AsSlice(), flow.destination.Addr().AsSlice()...)
		if e.Offset < addressesAt || uint64(e.Offset-addressesAt)+uint64(e.Len) > uint64(len(addresses)) {
			return nil
		}
		return addresses[e.Offset-addressesAt:][:e.Len]
	}
}

func (f field) read(flow *subject, length int) []byte {
	if f == nil {
		return nil
	}
	if value := f(flow); len(value) >= length {
		return value[:length]
	}
	return nil
}

func masked(f field, mask, xor []byte) field {
	if len(mask) == 0 || len(mask) != len(xor) {
		return nil
	}
	return func(flow *subject) []byte {
		value := f.read(flow, len(mask))
		for i := range value {
			value[i] = value[i]&mask[i] ^ xor[i]
		}
		return value
	}
}

func compares(f field, operator expr.CmpOp, with []byte) condition {
	return func(flow *subject) answer {
		value := f.read(flow, len(with))
		if value == nil {
			return maybe
		}
		switch order := bytes.Compare(value, with); operator {
		case expr.CmpOpEq:
			return answerOf(order == 0)
		case expr.CmpOpNeq:
			return answerOf(order != 0)
		case expr.CmpOpLt:
			return answerOf(order < 0)
		case expr.CmpOpLte:
			return answerOf(order <= 0)
		case expr.CmpOpGt:
			return answerOf(order > 0)
		default:
			return answerOf(order >= 0)
		}
	}
}

func isBetween(f field, low, high []byte, inverted bool) condition {
	ends := []condition{compares(f, expr.CmpOpGte, low), compares(f, expr.CmpOpLte, high)}
	if inverted {
		return notAll(ends)
	}
	return func(flow *subject) answer { return all(ends, flow) }
}

// DefaultRange is what a rule without a range gives to a flow from an unprivileged port.
var DefaultRange = ports.Range{Low: 1024, High: 65535}

// rangeFor is where the translation finds a port for flows like the one that got this port.
func (t translation) rangeFor(port uint16) ports.Range {
	switch {
	case t.ports != ports.Range{}:
		return t.ports
	// A privileged port stays privileged.
	case port < 512:
		return ports.Range{Low: 1, High: 511}
	case port < 1024:
		return ports.Range{Low: 600, High: 1023}
	}
	return DefaultRange
}

func (t translation) mayGive(source netip.Addr) bool {
	return !t.first.IsValid() || !t.last.IsValid() || t.first.Compare(source) <= 0 && source.Compare(t.last) <= 0
}

// agree is true if every rule has the same addresses and range, so that it doesn't matter which made a flow.
func (r *Rules) agree() bool {
	for _, each := range r.list {
		if each.unreadable || each.ports != r.list[0].ports || each.first != r.list[0].first || each.last != r.list[0].last {
			return false
		}
	}
	return len(r.list) > 0 && !r.legacy
}

// rangeOf finds the range of the rule that gives a flow its port. Where several may, it takes the narrowest that fits.
// The range is zero if a flow like this one would no longer get that address.
func (r *Rules) rangeOf(flow *subject, got netip.AddrPort) (found ports.Range, exact bool) {
	fitting, exact, device := 0, true, r.devices[got.Addr()]
	inUse := r.legacy || r.partial
	for i := range r.list {
		each := &r.list[i]
		// Masquerading takes the address of the interface by which the flow leaves.
		if flow.device = ""; each.masquerade {
			flow.device = device
		}
		matches, span := all(each.conditions, flow), each.rangeFor(got.Port())
		if !each.mayGive(got.Addr()) {
			if matches == yes {
				break
			}
			continue
		}
		// An interface may borrow another's address, so masquerading is never ruled out.
		inUse = inUse || matches != no || each.masquerade
		// A flow from before a rule was changed may be outside its range. New flows get that range all the same.
		if matches != no && span.Has(got.Port()) || matches == yes && fitting == 0 && !r.legacy {
			exact = exact && !each.unreadable && (fitting == 0 || span == found)
			if fitting++; fitting == 1 || span.Size() < found.Size() {
				found = span
			}
		}
		if matches == yes {
			return orDefault(found, got.Port()), exact && fitting > 0
		}
	}
	if !inUse {
		return ports.Range{}, true
	}
	return orDefault(found, got.Port()), exact && fitting > 0 && !r.legacy
}

func orDefault(span ports.Range, port uint16) ports.Range {
	return translation{ports: span}.rangeFor(port)
}
