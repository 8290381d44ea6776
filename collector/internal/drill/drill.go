// Package drill stages a real shortage of ports inside a sandbox.
package drill

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/ports"
	"portgauge/collector/internal/sandbox"
)

// A Kind is the mistake that the staged program makes.
type Kind string

const (
	Leak  Kind = "leak"  // it never closes its connections
	Churn Kind = "churn" // it opens one for each request
	NAT   Kind = "nat"   // it holds more connections than its NAT has ports
)

// The limits of a drill's length.
const (
	Shortest = 10 * time.Second
	Longest  = time.Hour
)

// Shares of a drill's length. Between them the pool is empty, and afterwards it is cured.
const (
	emptyBy = 0.5
	curedAt = 0.8
)

var (
	// ephemeral is small enough for any limit on open files.
	ephemeral = ports.Range{Low: 40000, High: 40499}
	backend   = netip.MustParseAddrPort("127.0.0.1:8080")
)

// A Drill is a server, and a client that misuses it.
type Drill struct {
	kind     Kind
	box      *sandbox.Sandbox
	listener blocking.Socket
	leaked   []blocking.Socket
}

// Prepare narrows the range that is to run out, and starts the server.
func Prepare(box *sandbox.Sandbox, kind Kind) (*Drill, error) {
	if kind == NAT {
		if err := prepareNAT(); err != nil {
			return nil, err
		}
	} else if err := errors.Join(box.Sysctl(kernel.PortRange, ephemeral.String()), box.Sysctl(kernel.TWReuse, "0")); err != nil {
		return nil, fmt.Errorf("setting up the namespace: %w", err)
	}
	listener, err := blocking.Listen(backend)
	return &Drill{kind: kind, box: box, listener: listener}, err
}

// Run uses up the ports, cures that, and returns when its time is up or ctx ends.
func (d *Drill) Run(ctx context.Context, length time.Duration) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()

	fillTime, size := length.Seconds()*emptyBy, ephemeral.Size()
	if d.kind == NAT {
		size = natPorts.Size()
	}
	if d.kind == Churn {
		// TIME_WAIT must fill faster than it clears.
		fillTime = min(fillTime, kernel.TimeWaitLength.Seconds()*2/3)
	}
	ticks := time.NewTicker(20 * time.Millisecond)
	defer ticks.Stop()
	for made := 0; time.Since(began).Seconds() < length.Seconds()*curedAt && ctx.Err() == nil; <-ticks.C {
		for ; float64(made) < time.Since(began).Seconds()/fillTime*float64(size); made++ {
			if err := d.connect(); err != nil && !errors.Is(err, unix.EADDRNOTAVAIL) {
				return err
			}
		}
	}
	if err := d.cure(); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (d *Drill) connect() error {
	if d.kind == NAT {
		return d.connectThroughNAT()
	}
	client, err := blocking.Dial(backend)
	if err != nil {
		return err
	}
	server, err := d.listener.Accept()
	if err != nil {
		return err
	}
	if d.kind == Churn {
		client.Close()
	} else {
		d.leaked = append(d.leaked, client)
	}
	server.Close()
	return nil
}

// cure does what the finding says.
func (d *Drill) cure() error {
	if d.kind == NAT {
		return cureNAT()
	}
	for _, client := range d.leaked {
		client.Reset()
	}
	return d.box.Sysctl(kernel.TWReuse, "1")
}
