package sockets

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/kernel"
)

func socketMessage(flags uint16) []byte {
	body := make([]byte, diagMessageSize)
	body[0], body[1] = unix.AF_INET6, byte(Listen)
	attribute := native.AppendUint16(native.AppendUint16(nil, 5), attributeIPv6Only)
	return netlinkMessage(unix.SOCK_DIAG_BY_FAMILY, flags, slices.Concat(body, attribute, []byte{1, 0, 0, 0}))
}

func endMessage(kind uint16, errno unix.Errno) []byte {
	return netlinkMessage(kind, 0, native.AppendUint32(nil, -uint32(errno)))
}

func TestHowADumpEnds(t *testing.T) {
	for name, c := range map[string]struct {
		tail []byte
		done bool
		err  string
	}{
		"with more to come":       {},
		"well":                    {tail: endMessage(unix.NLMSG_DONE, 0), done: true},
		"with the error in DONE":  {tail: endMessage(unix.NLMSG_DONE, unix.ENOENT), done: true, err: "no such file"},
		"with an error":           {tail: endMessage(unix.NLMSG_ERROR, unix.ENOBUFS), done: true, err: "no buffer space"},
		"interrupted":             {tail: socketMessage(unix.NLM_F_DUMP_INTR), err: "interrupted"},
		"in the middle of a part": {tail: socketMessage(0)[:40], err: "malformed"},
		"with a socket cut short": {tail: netlinkMessage(tcpDiagGetSock, 0, make([]byte, 8)), err: "malformed"},
		"with a length of zero":   {tail: make([]byte, 16), err: "malformed"},
	} {
		var seen []Socket
		done, err := decodeDatagram(slices.Concat(socketMessage(0), c.tail), TCP, func(s *Socket) bool { seen = append(seen, *s); return true })
		if done != c.done || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) || len(seen) != 1 || !seen[0].IPv6Only {
			t.Errorf("%s: done %v, %v, %+v", name, done, err, seen)
		}
	}
}

func TestRowsMayArriveInAnyPiecesButMustBeWhole(t *testing.T) {
	rows, count := make([]byte, 7*rowSize), 0
	if err := decodeRows(iotest.OneByteReader(bytes.NewReader(rows)), make([]byte, 3*rowSize+1), 0, func(*Socket) { count++ }); err != nil || count != 7 {
		t.Errorf("%d rows, %v", count, err)
	}
	if decodeRows(bytes.NewReader(rows[1:]), make([]byte, bufferSize), 0, func(*Socket) {}) == nil {
		t.Error("took half a row")
	}
	if err := decodeRows(iotest.ErrReader(unix.ENOMEM), make([]byte, bufferSize), 0, nil); !errors.Is(err, unix.ENOMEM) {
		t.Errorf("got %v", err)
	}
}

func requireSense(t *testing.T) func(*Socket) {
	return func(s *Socket) {
		if !s.Source.IsValid() || s.Source.Addr().Is4In6() || s.Age < 0 || s.Age > kernel.TimeWaitLength {
			t.Fatalf("got %+v", s)
		}
	}
}

func FuzzNetlink(f *testing.F) {
	f.Add(slices.Concat(socketMessage(0), endMessage(unix.NLMSG_DONE, 0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		decodeDatagram(data, TCP, toTheEnd(requireSense(t)))
		decodeRows(bytes.NewReader(data), make([]byte, 2*rowSize), 4*time.Millisecond, requireSense(t))
	})
}

func FuzzProcTable(f *testing.F) {
	f.Add("  sl  local_address rem_address   st\n   0: 0100007F:9C41 0100007F:0050 06 00000000:00000000 03:00001766 00000000     0        0 0 3\n")
	f.Add("\n 1: 0000000000000000FFFF00000100007F:0051 00000000000000000000000000000000:0000 0A 0:0 00:0 0 0 0 4242 1\n")
	f.Fuzz(func(t *testing.T, table string) {
		decodeTable(strings.NewReader(table), TCP, everyState, requireSense(t))
	})
}
