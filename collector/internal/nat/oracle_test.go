package nat

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"testing"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/pools"
)

// A gateway is the test's namespace, between an inside on subnet 1 and an outside on subnet 2.
type gateway struct {
	*nstest.Namespace
	inside, outside *nstest.Peer
}

func onGateway(t *testing.T, body func(*gateway)) {
	t.Helper()
	t.Parallel()
	nstest.RunAsRoot(t, func(ns *nstest.Namespace) { body(&gateway{ns, ns.Peer(1), ns.Peer(2)}) })
}

func (g *gateway) nft(rules string) {
	g.Helper()
	g.Exec("nft", "flush ruleset; table inet nat { chain out { type nat hook postrouting priority 100; "+rules+"; }; }")
}

func (g *gateway) pools() map[pools.Key]pools.Pool {
	g.Helper()
	rules, err := ReadRules()
	g.Check(err)
	found := map[pools.Key]pools.Pool{}
	if rules.Any() {
		g.Check(rules.Pools(0, kernel.ReadConntrackTimeouts(), func(c *Count) { found[c.Key] = c.Pool }))
	}
	return found
}

func (g *gateway) poolTo(destination netip.AddrPort) pools.Pool {
	g.Helper()
	for key, pool := range g.pools() {
		if key.Destination == destination {
			return pool
		}
	}
	g.Fatalf("no pool to %s among %v", destination, g.pools())
	return pools.Pool{}
}

func hostOn(subnet, host int, ipv6 bool) string {
	if ipv6 {
		return fmt.Sprintf("[fd09:%d::%d]", subnet, host)
	}
	return fmt.Sprintf("10.9.%d.%d", subnet, host)
}

func TestFreeIsWhatTheKernelThenLetsThrough(t *testing.T) {
	onGateway(t, func(g *gateway) {
		// Each bit of a seed picks one thing, so these are all of the combinations.
		for seed := range 16 {
			g.compareWithKernel(seed, seed&1 != 0, seed&2 != 0, seed&4 != 0, seed&8 != 0)
		}
	})
}

func (g *gateway) compareWithKernel(seed int, ipv6, udp, masquerade, iptables bool) {
	random := rand.New(rand.NewPCG(uint64(seed), 15))
	low, size := 2000+random.IntN(60000), 20+random.IntN(40)
	own, span := hostOn(2, 1, ipv6), fmt.Sprintf("%d-%d", low, low+size-1)
	protocol, kind, family, program := "tcp", unix.SOCK_STREAM, "ip", "iptables-nft"
	if udp {
		protocol, kind = "udp", unix.SOCK_DGRAM
	}
	inside := "10.9.1.0/24"
	if ipv6 {
		family, program, inside = "ip6", "ip6tables-nft", "fd09:1::/64"
	}
	nftAction, target := "snat "+family+" to "+own+":"+span, "SNAT --to-source "+own+":"+span
	if masquerade {
		nftAction, target = "masquerade to :"+span, "MASQUERADE --to-ports "+span
	}
	if iptables {
		nstest.Need(g, program)
		g.Exec("sh", "-fec", fmt.Sprintf("nft flush ruleset; %s -t nat -A POSTROUTING -s %s -p %s -j %s", program, inside, protocol, target))
	} else {
		g.nft(fmt.Sprintf("%s saddr %s meta l4proto %s %s", family, inside, protocol, nftAction))
	}
	// However slow the machine, no flow may expire between the count and the proof.
	g.Sysctl("net.netfilter.nf_conntrack_tcp_timeout_close", "600")
	g.Sysctl("net.netfilter.nf_conntrack_udp_timeout", "600")

	server, other := g.outside.Listen(fmt.Sprintf("%s:%d", hostOn(2, 2, ipv6), 100+seed)), g.outside.Listen(fmt.Sprintf("%s:%d", hostOn(2, 3, ipv6), 100+seed))
	var receiver blocking.Socket
	if udp {
		receiver = g.outside.Open(kind, server.Address.String())
	}
	nextPort := 1100 + seed*200 // a port that comes twice would go on with the earlier flow
	open := func(to netip.AddrPort) (blocking.Socket, bool) {
		nextPort++
		client := g.inside.Open(kind, fmt.Sprintf("%s:%d", hostOn(1, 2+random.IntN(3), ipv6), nextPort))
		return client, g.Passes(client, to)
	}

	// The gateway's own flows are not translated, and take ports all the same.
	for _, offset := range random.Perm(size)[:random.IntN(5)] {
		local := fmt.Sprintf("%s:%d", own, low+offset)
		if udp && offset%2 == 0 {
			entries := kernel.ReadStatistics().ConntrackEntries
			unix.GetsockoptInt(int(receiver), unix.SOL_SOCKET, unix.SO_ERROR) // forgets the last refusal
			g.Check(receiver.Connect(netip.MustParseAddrPort(local)))
			unix.Write(int(receiver), []byte("unasked"))
			nstest.Eventually(g, "it arrives", func() bool { return kernel.ReadStatistics().ConntrackEntries > entries })
		} else {
			g.Passes(g.Bind(kind|unix.SOCK_NONBLOCK, local), server.Address)
		}
	}
	closed := 0
	open(server.Address)
	for range random.IntN(size - 5) {
		if random.IntN(4) == 0 {
			open(other.Address)
		} else if client, _ := open(server.Address); !udp && masquerade && random.IntN(3) == 0 {
			client.Reset()
			closed++
		}
	}

	pool, through := g.poolTo(server.Address), 0
	for _, passed := open(server.Address); passed && through <= size; _, passed = open(server.Address) {
		through++
	}
	// Some kernels take over the port of a closed flow, as a last resort.
	if through < pool.Free || through > pool.Free+closed || pool.Size != size || !pool.Exact || pool.SourceText() != own || string(pool.Protocol) != protocol {
		g.Errorf("seed %d: %d of %d got through, with %d to take over, but the count is %+v", seed, through, size, closed, pool)
	}
}

func TestTheSizeIsFromTheRuleThatMadeTheFlow(t *testing.T) {
	const narrow, wide = "meta l4proto tcp masquerade to :50000-50099", "masquerade"
	onGateway(t, func(g *gateway) {
		for i, c := range []struct {
			rules, command, from string
			size                 int
			exact                bool
		}{
			{rules: wide, size: 64512, exact: true},
			{rules: "snat ip to 10.9.2.1", size: 64512, exact: true},
			{rules: wide, from: "10.9.1.2:700", size: 424, exact: true},
			{rules: "ip saddr 10.9.1.0/25 tcp dport 100-999 " + narrow + "; " + wide, size: 100, exact: true},
			{rules: "ip saddr 10.9.1.128/25 " + narrow + "; " + wide, from: "10.9.1.2:50001", size: 64512, exact: true},
			{rules: `oifname "to1" ` + narrow + `; oifname "to*" ` + wide, from: "10.9.1.2:50002", size: 64512, exact: true},
			{rules: "meta mark 0 " + narrow + "; " + wide, size: 100},
			{rules: "meta mark 1 " + narrow + "; " + wide, size: 64512, exact: true},
			{rules: "ip daddr != 10.9.2.2 " + wide + "; }; chain z { " + narrow + "; }; chain out { oifname vmap { to2 : goto z }", size: 100, exact: true},
			{command: `i="iptables-nft -t nat"; $i -N X; $i -A POSTROUTING -m comment --comment hi -j X; $i -A X -d 10.9.2.2 -j RETURN
				$i -A X -j MASQUERADE; $i -A POSTROUTING -p tcp --dport 100:999 -j SNAT --to-source 10.9.2.1:50000-50009 --random-fully`, size: 10, exact: true},
			{command: "iptables-nft -t nat -A POSTROUTING -j MASQUERADE --random-fully", size: 64512, exact: true},
			{command: "iptables-legacy -t nat -A POSTROUTING -p tcp -j MASQUERADE --to-ports 50000-50099", size: 64512},
		} {
			if c.command != "" {
				nstest.Need(g, "iptables-nft", "iptables-legacy")
				g.Exec("sh", "-ec", "export XTABLES_LOCKFILE="+g.TempDir()+"/lock; nft flush ruleset; "+c.command)
			} else {
				g.nft(c.rules)
			}
			if c.from == "" {
				c.from = fmt.Sprint("10.9.1.2:", 2000+i)
			}
			server := g.outside.Listen(fmt.Sprint("10.9.2.2:", 100+i))
			g.Passes(g.inside.Open(unix.SOCK_STREAM, c.from), server.Address)
			if pool := g.poolTo(server.Address); pool.Size != c.size || pool.Free != c.size-1 || pool.Exact != c.exact {
				g.Errorf("%s%s: %d of %d are free, exact: %t", c.rules, c.command, pool.Free, pool.Size, pool.Exact)
			}
		}
	})
}

func TestAnAddressThatNewFlowsNoLongerGetIsNoPool(t *testing.T) {
	const old, other = "meta l4proto tcp snat ip to 10.9.2.1:50000-50049", "meta l4proto tcp snat ip to 10.9.2.9:50000-50049"
	onGateway(t, func(g *gateway) {
		g.nft(old)
		g.Passes(g.inside.Open(unix.SOCK_STREAM, "10.9.1.2:2000"), g.outside.Listen("10.9.2.2:443").Address)
		for rules, want := range map[string]int{
			other: 0, other + "; " + old: 0, "tcp dport 80 " + old + "; " + other: 0,
			old + "; " + other: 1, "meta mark 1 " + other + "; " + old: 1, "tcp dport 80 " + other + "; " + old: 1,
		} {
			if g.nft(rules); len(g.pools()) != want {
				g.Errorf("%s: the pools are %v", rules, g.pools())
			}
		}
	})
}

func TestAFirewallWithoutSourceNATHasNoRules(t *testing.T) {
	onGateway(t, func(g *gateway) {
		g.Exec("nft", `table ip t { chain in { type nat hook prerouting priority 0; tcp dport 80 dnat to 10.9.2.2; }
			chain out { type nat hook postrouting priority 0; ct state new counter; }; }`)
		rules, err := ReadRules()
		if g.Check(err); rules.Any() {
			g.Errorf("found %+v", rules)
		}
	})
}

func TestTheDropChanceIsThatOfTheKernelsSearch(t *testing.T) {
	onGateway(t, func(g *gateway) {
		g.nft("meta l4proto udp masquerade to :50000-50999")
		g.Sysctl("net.netfilter.nf_conntrack_udp_timeout", "600")
		to := netip.MustParseAddrPort("10.9.2.2:53")
		rules, err := ReadRules()
		g.Check(err)
		// A flow keeps its port if it can, so these leave one long run with no gap.
		for port := 50000; port < 50800; port++ {
			client := g.inside.Open(unix.SOCK_DGRAM, fmt.Sprint("10.9.1.3:", port))
			g.Check(client.Connect(to))
			unix.Write(int(client), []byte("x"))
			client.Close()
		}
		var chance, expected float64
		drops := 0
		for try := range 150 {
			if try%10 == 0 {
				g.Check(rules.Pools(0, kernel.ReadConntrackTimeouts(), func(c *Count) { chance = c.DropChance() }))
			}
			if expected += chance; !g.Passes(g.inside.Open(unix.SOCK_DGRAM, fmt.Sprint("10.9.1.2:", 2000+try)), to) {
				drops++
			}
		}
		// The kernel's dice have no seed. This margin is five standard deviations.
		if math.Abs(float64(drops)-expected) > 27 || expected < 28 {
			g.Errorf("%d flows were dropped, and %.1f expected", drops, expected)
		}
		g.Logf("%d flows were dropped, and %.1f expected", drops, expected)
	})
}

func FuzzKernelMessages(f *testing.F) {
	f.Add([]byte{24, 0, 1, 128, 9, 0, 1, 0, 'm', 'a', 's', 'q', 0, 0, 0, 0, 8, 0, 2, 128, 4, 0, 2, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		flows := &table{indexOf: map[[16]byte]address{}}
		flows.add(data)
		s := parseStatement(unix.NFPROTO_IPV4, data)
		if got := all(s.conditions, &subject{inside: netip.IPv6Loopback()}); got > yes || len(flows.flows) > 1 {
			t.Errorf("the answer is %d, with %d flows", got, len(flows.flows))
		}
	})
}
