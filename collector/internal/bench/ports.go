package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"portgauge/collector/internal/bench/plot"
	"portgauge/collector/internal/human"
)

// The sizes of the range that Ports fills. It always ends at 65535.
const (
	FewestPorts  = 1000
	DefaultPorts = 12000
	FullPorts    = 56512 // from 9024, as in Cloudflare's measurements
)

// PortsResult compares the ways to get a port.
type PortsResult struct {
	Summary
	Range      PortRange `json:"range"`
	Strategies []Fill    `json:"strategies"`
}

// Ports fills a range to one destination, with each strategy in turn.
func (r Runner) Ports(ctx context.Context, ports int) (Result, error) {
	result := PortsResult{Summary: newSummary("ports"), Range: rangeOf(ports)}
	all := strategies(result.Range)
	result.Strategies = make([]Fill, len(all))
	for i, strategy := range all {
		step := fmt.Sprintf("%d/%d %s", i+1, len(all), strategy.label)
		if err := r.run(ctx, step, job{Strategy: strategy.name, Ports: ports}, &result.Strategies[i]); err != nil {
			return nil, err
		}
	}
	result.Conclusion = advise(result.Strategies)
	return result, nil
}

func advise(fills []Fill) []string {
	named := map[string]Fill{}
	for _, each := range fills {
		named[each.Name] = each
	}
	plain, whole, two := named[defaultStrategy], named[wholeRange], named[twoSources]
	slowdown := plain.OverHalf.timesAsLong(plain.UnderHalf)
	if slowdown < cliff {
		return []string{"Use plain connect(): in this range it did not get much slower past half full. A wider range may (try --full)."}
	}
	cures := func(f Fill) bool {
		return f.OverHalf != nil && f.Errors == 0 && f.OverHalf.timesAsLong(plain.UnderHalf) < cliff
	}

	advice := []string{fmt.Sprintf("Past half full, a plain connect() takes %.0f times as long: %s, from %s.", slowdown, plain.OverHalf.median(), plain.UnderHalf.median())}
	for _, window := range windows {
		if f := named[fmt.Sprintf(windowStrategyName, window)]; f.Errors > 0 {
			advice = append(advice, fmt.Sprintf("A %s failed %s connects while ports were free, so a program that uses windows must retry.", f.Label, human.Number(f.Errors)))
			break
		}
	}
	if cures(named[balanced]) {
		advice = append(advice, balanceAdvice(named[balanced], whole))
	}
	const sources = "spread connections over two or more source addresses, with IP_BIND_ADDRESS_NO_PORT"
	switch {
	case cures(whole):
		return append(advice, fmt.Sprintf("On this kernel, set IP_LOCAL_PORT_RANGE to the whole range on each socket: %s past half full, and no errors. If you need more ports too, %s.", whole.OverHalf.median(), sources))
	case cures(two):
		return append(advice, fmt.Sprintf("IP_LOCAL_PORT_RANGE over the whole range is no cure on this kernel. Instead, %s: %s, and no errors.", sources, two.OverHalf.median()))
	}
	return append(advice, "No change to the program was both fast and free of errors. Reuse connections, to stay under half full.")
}

func (r PortsResult) title() string {
	return fmt.Sprintf("Filling %s ports (%d-%d) to one destination, on Linux %s", human.Number(r.Range.size()), r.Range.Low, r.Range.High, r.Kernel)
}

// Table has a row for each strategy.
func (r PortsResult) Table() string {
	rows := [][]string{
		{"", "", "", "even", "odd", "under", "over", "fullest"},
		{"strategy", "per s", "errors", "ports", "ports", "half", "half", "5%"},
	}
	notes := []string{"Times are medians. The windows and the whole range use IP_LOCAL_PORT_RANGE."}
	var unsupported []string
	for _, f := range r.Strategies {
		if f.Unsupported != "" || len(f.ByFullness) == 0 {
			unsupported = append(unsupported, f.Label+" "+f.Unsupported)
			continue
		}
		rows = append(rows, []string{
			f.Label, human.Number(int(f.PerSecond)), human.Number(f.Errors),
			f.Even.median(), f.Odd.median(), f.UnderHalf.median(), f.OverHalf.median(), f.ByFullness[len(f.ByFullness)-1].median(),
		})
	}
	if unsupported != nil {
		notes = append(notes, "Not run: "+strings.Join(unsupported, "; ")+".")
	}
	return page(r.title(), rows, slices.Concat(notes, r.Conclusion))
}

// Plot shows time against fullness, with a panel for each group of strategies.
func (r PortsResult) Plot() plot.Figure {
	figure := plot.Figure{Title: r.title(), SharedScales: true}
	for i, strategy := range strategies(r.Range) {
		if i == 0 || figure.Panels[len(figure.Panels)-1].Title != strategy.group {
			figure.Panels = append(figure.Panels, plot.Panel{
				Title: strategy.group,
				X:     plot.Axis{Label: "connections, as a share of the range", Format: func(v float64) string { return fmt.Sprint(v, "%") }},
				Y:     timeAxis("median time to connect"),
			})
		}
		f := r.Strategies[i]
		series := plot.Series{Label: f.Label, Note: fmt.Sprintf("%s/s, %s errors", human.Number(int(f.PerSecond)), human.Number(f.Errors))}
		if f.Unsupported != "" {
			series.Note = f.Unsupported
		}
		for _, step := range f.ByFullness {
			series.Points = append(series.Points, plot.Point{X: float64(step.Percent) - 50.0/fullnessSteps, Y: float64(step.Median)})
		}
		panel := &figure.Panels[len(figure.Panels)-1]
		panel.Series = append(panel.Series, series)
	}
	return figure
}
