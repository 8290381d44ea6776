//go:build bench

package blackbox

import (
	byteorder "encoding/binary"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// With no keepalive in an upstream, nginx closes each connection to the backend itself, and so holds its TIME_WAIT.
const noKeepAlive = `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
	http {
		access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
		keepalive_requests 1000000;
		server { listen 127.0.0.1:8080; location / { proxy_pass http://127.0.0.1:80; proxy_http_version 1.1; proxy_set_header Connection ""; } }
	}`

const (
	warmUp, measured = 65 * time.Second, 60 * time.Second
	// TIME_WAIT lasts a little over 60 s, so this holds 80% of the default range.
	requestsPerSecond = 365
	resultsVariable   = "BALANCE_RESULTS"
)

// TestBalancingFigures is `make bench-balance`. Its cases run at the same time, each in a namespace of its own.
func TestBalancingFigures(t *testing.T) {
	if os.Getenv(resultsVariable) == "" {
		os.Setenv(resultsVariable, t.TempDir())
		t.Cleanup(func() { printBalancingFigures(t) })
	}
	for _, name := range []string{"plain", "balanced", "idle"} {
		t.Run(name, func(t *testing.T) {
			rootTest(t, func(ns *nstest.Namespace) {
				ns.Check(os.WriteFile(filepath.Join(os.Getenv(resultsVariable), name), []byte(show(measureBalancing(ns, name))), 0o644))
			})
		})
	}
}

type balancingFigures struct {
	Connects                 int64
	InConnect, OfTheBalancer time.Duration
	Check                    report.Report
}

func measureBalancing(ns *nstest.Namespace, name string) balancingFigures {
	ns.PortRange(32768, 60999)
	balancerTime := func() time.Duration { return 0 }
	if name != "plain" {
		pid := balance(ns).start().Process.Pid
		balancerTime = func() time.Duration {
			var used unix.Timespec
			ns.Check(unix.ClockGettime(int32(^pid<<3|2), &used)) // what clock_getcpuclockid gives
			return time.Duration(used.Nano())
		}
	}
	load, connectTime := time.Sleep, func() (int64, time.Duration) { return 0, 0 }
	if name != "idle" {
		load, connectTime = func(span time.Duration) { request(ns, span) }, startTimedNginx(ns)
	}
	load(warmUp)
	callsBefore, timeBefore := connectTime()
	balancerBefore := balancerTime()
	load(measured)
	calls, spent := connectTime()
	figures := balancingFigures{Connects: calls - callsBefore, InConnect: spent - timeBefore, OfTheBalancer: balancerTime() - balancerBefore}
	check := checkOwn(ns, "--json")
	check.Run() // its status is the severity
	figures.Check = decode[report.Report](ns, check.stdout.String())
	return figures
}

func startTimedNginx(ns *nstest.Namespace) (totals func() (calls int64, spent time.Duration)) {
	folder := ns.TempDir()
	ns.Exec("cc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-o", folder+"/timer.so", "testdata/connect_time.c")
	ns.Check(os.WriteFile(folder+"/totals", make([]byte, 16), 0o644))
	ns.Check(os.WriteFile(folder+"/nginx.conf", []byte(noKeepAlive), 0o644))
	startBackend(ns, "127.0.0.1:80")
	startUntilTheEnd(ns, "env", "LD_PRELOAD="+folder+"/timer.so", "CONNECT_TIME="+folder+"/totals", "nginx", "-e", "stderr", "-p", folder, "-c", folder+"/nginx.conf")
	nstest.Eventually(ns, "nginx listens", func() bool {
		_, err := http.Get("http://127.0.0.1:8080/")
		return err == nil
	})
	return func() (int64, time.Duration) {
		both, err := os.ReadFile(folder + "/totals")
		ns.Check(err)
		return int64(byteorder.NativeEndian.Uint64(both)), time.Duration(byteorder.NativeEndian.Uint64(both[8:]))
	}
}

// request keeps a steady rate over one connection, and catches up after a delay.
func request(ns *nstest.Namespace, span time.Duration) {
	began := time.Now()
	for due := time.Duration(0); due < span; due += time.Second / requestsPerSecond {
		time.Sleep(time.Until(began.Add(due)))
		answer, err := http.Get("http://127.0.0.1:8080/")
		ns.Check(err)
		io.Copy(io.Discard, answer.Body)
		if answer.Body.Close(); answer.StatusCode != http.StatusOK {
			ns.Fatal(answer.Status)
		}
	}
}

func printBalancingFigures(t *testing.T) {
	read := func(name string) balancingFigures {
		text, _ := os.ReadFile(filepath.Join(os.Getenv(resultsVariable), name))
		return decode[balancingFigures](t, string(text))
	}
	plain, balanced, idle := read("plain"), read("balanced"), read("idle")
	for name, f := range map[string]balancingFigures{"plain": plain, "balanced": balanced} {
		pool := poolTo(t, f.Check, "127.0.0.1:80")
		fmt.Printf("nginx, %-8s  %d%% full, %-7s  %d connects, %v of CPU in connect(), %v each\n", name, 100-100*pool.Free/pool.Size,
			f.Check.Severity, f.Connects, f.InConnect.Round(time.Millisecond), (f.InConnect / time.Duration(f.Connects)).Round(time.Microsecond))
	}
	fmt.Printf("balanced ÷ plain: %.3f (target: 0.1)\n", balanced.InConnect.Seconds()/plain.InConnect.Seconds())
	fmt.Printf("the balancer's share of a core: %.2f%% acting (target: 1%%), %.2f%% idle\n",
		100*balanced.OfTheBalancer.Seconds()/measured.Seconds(), 100*idle.OfTheBalancer.Seconds()/measured.Seconds())
}
