//go:build dist

package packaging

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"portgauge/collector/internal/delivery/paneltest"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/report"
)

// Status 1 and 2 are verdicts, not failures.
const check = `portgauge check --json --watch 100ms || (($? < 3))`

func (r root) reports(count int, script string) (reports []report.Report) {
	r.Helper()
	for decoder := json.NewDecoder(strings.NewReader(r.sh(script))); decoder.More(); {
		var next report.Report
		r.Check(decoder.Decode(&next))
		reports = append(reports, next)
	}
	if len(reports) != count {
		r.Fatalf("got %d reports, not %d", len(reports), count)
	}
	return reports
}

// sight lists what a report shows of testdata/leak.sh.
func sight(r report.Report) string {
	var seen []string
	if r.Latency != nil {
		seen = append(seen, "latency")
	}
	if i := slices.IndexFunc(r.Pools, func(p report.Pool) bool { return p.Namespace == "web" && p.Free == 5 }); i >= 0 {
		seen = append(seen, "namespace")
		if r.Pools[i].Exact {
			seen = append(seen, "exact")
		}
	}
	if len(r.Findings) > 0 && len(r.Findings[0].Processes) > 0 && r.Findings[0].Processes[0].Name == "perl" {
		seen = append(seen, "culprit")
	}
	return strings.Join(seen, " ")
}

const fullSight = "latency namespace exact culprit"

func TestTheDebWorksForRootAndForNobody(t *testing.T) {
	inRoot(t, func(r root) {
		r.expect(`dpkg -i $DEB`, "systemctl enable --now portgauge")
		r.expect(`portgauge --version`, "portgauge version "+r.sh(`dpkg-query -W -f '${Version}\n' portgauge`))
		r.expect(`stat -c '%n %a %G' /etc/portgauge{,/token,/portgauge.conf}`, "portgauge 750 portgauge", "token 640 portgauge", "conf 640 portgauge")
		r.expect(`source /usr/share/bash-completion/completions/portgauge; complete -p portgauge; portgauge __complete run --tok`, "__start_portgauge", "--token-file")
		r.expect(`dpkg -L portgauge`, "/usr/share/doc/portgauge/docs/findings.md", "/usr/share/portgauge/portgauge.rules.yml")
		if calls := r.sh(`cat /tmp/systemctl.log`); calls != "daemon-reload\ntry-restart portgauge.service portgauge-balance.service\n" {
			r.Fatalf("installing called systemctl so:\n%s", calls)
		}

		r.PortRange(40000, 40099)
		r.Listen("127.0.0.1:80").Hold(96)
		both := r.reports(2, check+"\nsetpriv --reuid nobody --regid nogroup --clear-groups "+check)
		for i, got := range both {
			if asRoot := i == 0; got.Severity != report.Critical || got.Pools[0].Free != 4 || got.Coverage["latency"].OK != asRoot {
				r.Fatalf("as root (%v): %+v", asRoot, got)
			}
		}
	})
}

func TestUpgradesKeepTheSettingsAndPurgingLeavesNothing(t *testing.T) {
	inRoot(t, func(r root) {
		r.sh(`dpkg -i $DEB; echo PORTGAUGE_NAME=mine >>/etc/portgauge/portgauge.conf; echo secret >/etc/portgauge/token
			mkdir /var/lib/portgauge; touch /var/lib/portgauge/kept
			dpkg-deb -R $DEB later; sed -i 's/^Version:.*/Version: 9999/' later/DEBIAN/control
			echo '# a new setting' >>later/etc/portgauge/portgauge.conf; dpkg-deb -Znone -b later; rm /tmp/systemctl.log`)
		r.expect(`dpkg -i --force-confold later.deb; cat /etc/portgauge/{portgauge.conf,token}; ls /var/lib/portgauge`, "(9999)", "NAME=mine\nsecret\nkept")
		r.expect(`! grep disable /tmp/systemctl.log && cat /tmp/systemctl.log`, "try-restart portgauge.service")
		r.expect(`dpkg -r portgauge; cat /etc/portgauge/{portgauge.conf,token} /tmp/systemctl.log`, "NAME=mine\nsecret", "disable --now portgauge.service")
		r.sh(`dpkg -P portgauge; for path in /etc/portgauge /var/lib/portgauge /usr/bin/portgauge; do test ! -e $path; done`)
	})
}

func TestTheRpmInstallsKeepsItsSettingsAndGoes(t *testing.T) {
	nstest.Need(t, "rpm")
	inRoot(t, func(r root) {
		// Debian's rpm has an empty database, in which not even /bin/sh is installed.
		const rpm = `rpm() { command rpm --dbpath /tmp/rpm "$@" --nodeps; }; RPM=$(ls ./*."$(uname -m)".rpm)` + "\n"
		r.expect(rpm+`rpm -i --force-debian $RPM; rpm -V portgauge; stat -c '%a %G' /etc/portgauge; `+check, "750 portgauge", `"severity"`)
		r.expect(rpm+`command rpm --dbpath /tmp/rpm -q --qf '[%{FILENAMES} %{FILEFLAGS:fflags}\n]' portgauge`, "/etc/portgauge/portgauge.conf cn")
		r.expect(rpm+`echo PORTGAUGE_NAME=mine >>/etc/portgauge/portgauge.conf; rpm -U --force-debian --replacepkgs $RPM
			! grep disable /tmp/systemctl.log && cat /etc/portgauge/portgauge.conf`, "NAME=mine")
		r.expect(rpm+`rpm -e --force-debian portgauge; test ! -e /usr/bin/portgauge; cat /tmp/systemctl.log`, "disable --now portgauge.service")
	})
}

func TestSystemdAcceptsTheUnitAndFindsItHardened(t *testing.T) {
	nstest.Need(t, "systemd-analyze")
	inRoot(t, func(r root) {
		r.sh(`dpkg -i $DEB`)
		for _, name := range []string{"portgauge", "portgauge-balance"} {
			unit := " /usr/lib/systemd/system/" + name + ".service"
			if complaints := r.sh(`systemd-analyze verify --recursive-errors=no` + unit + ` 2>&1`); strings.Contains(complaints, "portgauge") {
				r.Fatal(complaints)
			}
			r.expect(`systemd-analyze security --offline=true --threshold=30`+unit, " OK")
		}
	})
}

func asServiceWith(t *testing.T, capabilities []string) string {
	return fmt.Sprintf("setpriv --reuid %[1]s --regid %[1]s --clear-groups --no-new-privs --bounding-set %[2]s --inh-caps %[2]s --ambient-caps %[2]s ",
		unitValue(t, "User"), capabilityList(capabilities))
}

// This is the manual's table of capabilities.
func TestWhatEachCapabilityBuys(t *testing.T) {
	all := strings.Fields(unitValue(t, "AmbientCapabilities"))
	if bound := strings.Fields(unitValue(t, "CapabilityBoundingSet")); !slices.Equal(all, bound) {
		t.Fatal(all, bound)
	}
	cases := []struct{ without, want string }{
		{"", fullSight},
		{"CAP_SYS_ADMIN", "latency"},
		// CAP_SYS_ADMIN stands in for these, so they count once it is gone.
		{"CAP_SYS_ADMIN CAP_BPF", ""},
		{"CAP_SYS_ADMIN CAP_PERFMON", ""},
		{"CAP_SYS_ADMIN CAP_NET_ADMIN", ""},
		{"CAP_SYS_PTRACE", "latency namespace exact"},
		{"CAP_DAC_READ_SEARCH", "latency namespace exact"},
	}
	inRoot(t, func(r root) {
		script := "dpkg -i $DEB >&2; ./leak.sh\n"
		for _, c := range cases {
			kept := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return strings.Contains(c.without, name) })
			script += asServiceWith(t, kept) + check + "\n"
		}
		for i, got := range r.reports(len(cases), script) {
			if sight(got) != cases[i].want {
				r.Errorf("without %q it sees %q: %+v", cases[i].without, sight(got), got.Coverage)
			}
		}
	})
}

func TestTheManualsUnattendedInstallReports(t *testing.T) {
	script := excerpt(t, checkout+"/docs/install.md", "(?s)## A fleet.*?```sh\n(.*?)```")
	inRoot(t, func(r root) {
		panel := paneltest.Start(r.Namespace)
		script = strings.ReplaceAll(script, "https://portgauge.example.workers.dev", panel.URL)
		// Twice, as a configuration tool would. apt has nothing to fetch, and no need of its lists.
		r.sh(`printf '\xef\xbb\xbf"fleet-token" \r\n' >fleet.token; rm -rf /var/lib/apt/lists` + "\n" + script + script)
		r.expect(`cat /tmp/systemctl.log`, "enable portgauge\nrestart portgauge\n")

		// With no capability at all, the service's user can still read its settings.
		r.sh(`install -d -o portgauge /var/lib/portgauge
			STATE_DIRECTORY=/var/lib/portgauge ` + asServiceWith(t, nil) + unitValue(t, "ExecStart") + untilDelivered +
			`test -d /var/lib/portgauge/spool/v1`)
		if got := panel.Arrivals()[0]; got.Token != "fleet-token" || got.Severity == report.Unknown {
			r.Fatalf("%+v", got)
		}
	})
}
