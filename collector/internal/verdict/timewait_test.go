package verdict

import (
	"strconv"
	"testing"
	"time"

	"portgauge/collector/internal/blocking"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/nstest"
	"portgauge/collector/internal/pools"
	"portgauge/collector/internal/report"
	"portgauge/collector/internal/sockets"
)

func TestTheForecastStopsWhereTheKernelCapsTimeWait(t *testing.T) {
	for name, c := range map[string]struct {
		limit, destinations int
		want                report.Severity
	}{
		"under the fast half":           {400, 1, report.OK},
		"shared by two destinations":    {800, 2, report.OK},
		"over the fast half":            {800, 1, report.Warning},
		"over the size of the pool too": {4000, 1, report.Critical},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nstest.Run(t, func(ns *nstest.Namespace) {
				ns.PortRange(40000, 40999)
				ns.Sysctl(kernel.TWReuse, "0")
				ns.Sysctl(kernel.MaxTimeWait, strconv.Itoa(c.limit))
				var servers []*nstest.Server
				for i := range c.destinations {
					servers = append(servers, ns.Listen("127.0.0.1:8"+strconv.Itoa(i)))
				}
				churn := func(count int) (failed bool) {
					for range count {
						for _, server := range servers {
							client, err := blocking.Dial(server.Address)
							if err != nil {
								return true
							}
							nstest.TimeWait(server.HoldWith(1, func() (blocking.Socket, error) { return client, nil }))
						}
					}
					return false
				}

				// Ages are spread as if this had taken 15 s: 22 a second, or 1,320 a minute.
				churn(330)
				if _, severity := worstPool(ns); severity != c.want {
					ns.Errorf("forecast %s", severity)
				}
				failed := churn(990)
				if pool, _ := worstPool(ns); failed != (c.want == report.Critical) || (pool.FreeFast == 0) != (c.want != report.OK) {
					ns.Errorf("the kernel disagrees: failed %v, %+v", failed, pool)
				}
			})
		})
	}
}

func worstPool(ns *nstest.Namespace) (worst pools.Pool, severity report.Severity) {
	settings, err := kernel.ReadSettings()
	ns.Check(err)
	census, reader := pools.NewCensus(settings), sockets.NewReader(kernel.Running())
	defer reader.Close()
	seen := map[uint16]int{}
	ns.Check(reader.All(func(socket *sockets.Socket) {
		seen[socket.Destination.Port()]++
		socket.Age = time.Duration(seen[socket.Destination.Port()]%pools.RecentSteps) * pools.AgeStep
		census.Add(socket)
	}))
	census.Pools(reader.Sight(), nil, func(pool *pools.Pool) {
		if pool.Used() > worst.Used() {
			worst, severity = *pool, Alone(pool, DefaultThresholds())
		}
	})
	return worst, severity
}
