package drill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nat"
	"portgauge/collector/internal/ports"
)

var (
	// natPorts are few enough for the kernel to find every one.
	natPorts   = ports.Range{Low: 50000, High: 50119}
	natAddress = netip.MustParseAddr("127.0.0.3")
)

// prepareNAT puts a NAT between the client and the server.
func prepareNAT() error {
	settings, err := kernel.ReadSettings()
	if err != nil {
		return err
	}
	// The rule would make the kernel load it, for the whole host.
	if settings.ConntrackMax == 0 {
		return errors.New("this drill needs conntrack, which is not loaded; `sudo modprobe nf_conntrack` loads it")
	}
	return translateTo(natPorts)
}

// translateTo replaces the sandbox's one rule.
func translateTo(span ports.Range) error {
	var conn nftables.Conn
	table := conn.AddTable(&nftables.Table{Family: nftables.TableFamilyIPv4, Name: "drill"})
	chain := conn.AddChain(&nftables.Chain{
		Table: table, Name: "out", Type: nftables.ChainTypeNAT, Hooknum: nftables.ChainHookPostrouting, Priority: nftables.ChainPriorityNATSource,
	})
	conn.FlushChain(chain)
	conn.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: []expr.Any{
		&expr.Immediate{Register: 1, Data: natAddress.AsSlice()},
		&expr.Immediate{Register: 2, Data: binary.BigEndian.AppendUint16(nil, span.Low)},
		&expr.Immediate{Register: 3, Data: binary.BigEndian.AppendUint16(nil, span.High)},
		&expr.NAT{Type: expr.NATTypeSourceNAT, Family: unix.NFPROTO_IPV4, RegAddrMin: 1, RegProtoMin: 2, RegProtoMax: 3},
	}})
	if err := conn.Flush(); err != nil {
		return fmt.Errorf("adding a NAT rule, which needs nftables: %w", err)
	}
	return nil
}

// connectThroughNAT doesn't wait, since a connect that the NAT drops gets no answer. The server's queue holds the others.
func (d *Drill) connectThroughNAT() error {
	client, err := blocking.Open(unix.SOCK_STREAM|unix.SOCK_NONBLOCK, backend.Addr())
	if err != nil {
		return err
	}
	d.leaked = append(d.leaked, client)
	if err := client.Connect(backend); !errors.Is(err, unix.EINPROGRESS) {
		return err
	}
	return nil
}

func cureNAT() error { return translateTo(nat.DefaultRange) }
