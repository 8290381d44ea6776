package probe

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/nstest"
)

// forEachWay runs a test for each method, on each loopback address.
func forEachWay(t *testing.T, body func(ns *nstest.Namespace, options Options, host string)) {
	for _, method := range []Method{Close, Reset, SYN} {
		for family, host := range map[string]string{"IPv4": "127.0.0.1", "IPv6": "::1"} {
			t.Run(fmt.Sprint(method, " ", family), func(t *testing.T) {
				t.Parallel()
				nstest.Run(t, func(ns *nstest.Namespace) {
					body(ns, Options{Method: method, Timeout: time.Minute, Network: "ip"}, host)
				})
			})
		}
	}
}

func expect(ns *nstest.Namespace, target Target, options Options, want Result) Attempt {
	ns.Helper()
	got := Once(ns.Context(), target, options)
	if answered := want == Open || want == Refused; got.Result != want || (got.ConnectNS != nil) != answered {
		ns.Errorf("%s: %+v, want %s", target, got, want)
	}
	return got
}

func TestPacketsAndTimeWaitOfEachMethod(t *testing.T) {
	forEachWay(t, func(ns *nstest.Namespace, options Options, host string) {
		const checks = 20
		target := Target{host, 80}
		server := ns.Listen(target.String())
		ns.Filter("meta l4proto tcp counter")
		packets := func() int {
			count, _ := strconv.Atoi(regexp.MustCompile(`packets (\d+)`).FindStringSubmatch(ns.Exec("nft", "list ruleset"))[1])
			return count
		}
		for attempt := range Repeat(ns.Context(), target, options, checks, 0) {
			if attempt.Result != Open || *attempt.ConnectNS <= 0 || attempt.LookupNS != nil {
				ns.Fatalf("%+v", attempt)
			}
			if options.Method != SYN {
				accepted, err := server.Listener.Accept()
				ns.Check(err)
				accepted.Close()
			}
		}

		// A full close is 6 packets when the server's FIN carries its ACK, and otherwise 7.
		fewest, most := map[Method]int{Close: 6, Reset: 4, SYN: 3}[options.Method], map[Method]int{Close: 7, Reset: 4, SYN: 3}[options.Method]
		nstest.Eventually(ns, "the last packet arrives", func() bool { return packets() >= checks*fewest })
		if got := packets(); got > checks*most {
			ns.Errorf("%d packets for %d checks", got, checks)
		}
		sockets := ns.Exec("ss", "-Htan", "exclude", "listening")
		want := map[Method]int{Close: checks}[options.Method]
		if strings.Count(sockets, "\n") != want || strings.Count(sockets, "TIME-WAIT") != want {
			ns.Errorf("want %d in TIME_WAIT and nothing else:\n%s", want, sockets)
		}
	})
}

func TestFailuresAreToldApart(t *testing.T) {
	forEachWay(t, func(ns *nstest.Namespace, options Options, host string) {
		ns.Listen(Target{host, 80}.String())
		ns.Filter("tcp dport 82 drop", "tcp dport 83 reject with icmpx type host-unreachable", "tcp dport 84 reject")
		expect(ns, Target{host, 81}, options, Refused)
		expect(ns, Target{host, 83}, options, Unreachable)
		expect(ns, Target{host, 84}, options, Refused)
		// The namespace has no route to these.
		expect(ns, Target{map[string]string{"127.0.0.1": "192.0.2.1", "::1": "2001:db8::1"}[host], 80}, options, Unreachable)
		impatient := options
		impatient.Timeout = 50 * time.Millisecond
		expect(ns, Target{host, 82}, impatient, TimedOut)

		ns.PortRange(40000, 40001)
		for _, port := range []uint16{40000, 40001} {
			ns.Bind(unix.SOCK_STREAM, Target{host, port}.String())
		}
		expect(ns, Target{host, 80}, options, NoLocalPort)
	})
}

func TestAProbeLeavesTheChoiceOfPortToConnect(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		// With every port in use to another destination, bind() would find none.
		ns.PortRange(40000, 40001)
		ns.Listen("127.0.0.1:81").Hold(2)
		ns.Listen("127.0.0.1:80")
		expect(ns, Target{"127.0.0.1", 80}, Options{Method: Reset, Timeout: time.Minute}, Open)
	})
}

func TestNoSourceAddressIsNotAWantOfPorts(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		ns.Exec("ip", "address", "delete", "::1/128", "dev", "lo")
		ns.Exec("ip", "route", "add", "2001:db8::/64", "dev", "lo")
		if _, err := blocking.Dial(netip.MustParseAddrPort("[2001:db8::1]:80")); !errors.Is(err, unix.EADDRNOTAVAIL) {
			ns.Fatalf("staged %v", err)
		}
		expect(ns, Target{"2001:db8::1", 80}, DefaultOptions(), Unreachable)
	})
}

func TestARawSYNFindsItsAnswerAmongOtherTraffic(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		options := Options{Method: SYN, Timeout: 10 * time.Second}
		for attempt := range Repeat(ns.Context(), Target{"127.0.0.1", 80}, options, 3, 0) {
			if attempt.Result != Open {
				ns.Fatalf("%+v", attempt)
			}
			nstest.Release(server.Hold(400)) // more than the raw socket's buffer holds
		}
	})
}

func TestAnInterruptedAttemptIsNotAFailure(t *testing.T) {
	forEachWay(t, func(ns *nstest.Namespace, options Options, host string) {
		ns.Filter("tcp dport 80 drop")
		ctx, cancel := context.WithCancel(ns.Context())
		time.AfterFunc(20*time.Millisecond, cancel)
		options.Timeout = time.Hour
		if attempts := slices.Collect(Repeat(ctx, Target{host, 80}, options, 5, 0)); len(attempts) > 0 {
			ns.Errorf("%+v", attempts)
		}
	})
}

func TestANameIsTimedApartAndEachAddressTried(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		const delay = 200 * time.Millisecond
		ns.ServeNames("both.test", delay, "::1", "127.0.0.1")
		ns.Listen("127.0.0.1:80")
		options := DefaultOptions()
		options.Timeout = time.Minute

		start := time.Now()
		got := expect(ns, Target{"both.test.", 80}, options, Open)
		if took := time.Since(start); got.Address.String() != "127.0.0.1:80" || *got.LookupNS < int64(delay) || *got.ConnectNS > int64(took-delay) {
			ns.Errorf("in %v: %s", took, got.Line(Target{"both.test.", 80}))
		}
		options.Network = "ip6"
		expect(ns, Target{"both.test.", 80}, options, Refused)
		if got := expect(ns, Target{"absent.test.", 80}, options, NameNotFound); got.LookupNS == nil || !strings.Contains(got.Error, "no such host") {
			ns.Errorf("%+v", got)
		}
	})
}

func TestTheProberFollowsItsTargets(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		server := ns.Listen("127.0.0.1:80")
		checks, err := ParseChecks([]string{"web=127.0.0.1:80", "db=[::1]:5432"})
		ns.Check(err)
		prober := Start(ns.Context(), checks, 10*time.Millisecond)
		if got := prober.Results(); len(got) != 2 || got[0].Name != "web" || got[0].Result != "open" || got[0].ConnectNS == nil ||
			got[1].Target != "[::1]:5432" || got[1].Result != "refused" {
			ns.Fatalf("the first round: %+v", got)
		}
		server.Listener.Close()
		nstest.Eventually(ns, "web is refused", func() bool { return prober.Results()[0].Result == "refused" })
		if got := Start(ns.Context(), nil, time.Second).Results(); got != nil {
			ns.Errorf("with no checks: %+v", got)
		}
	})
}
