// Package bench measures how this kernel copes with ways of using ports. Each
// measurement runs in a child process with a network namespace of its own.
package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"portgauge/collector/internal/bench/plot"
	"portgauge/collector/internal/kernel"
	"portgauge/collector/internal/probe"
	"portgauge/collector/internal/sandbox"
)

// A Result is what one benchmark found. It also marshals to JSON.
type Result interface {
	Table() string
	Plot() plot.Figure
}

// A Summary is the part that every Result has.
type Summary struct {
	Version    int      `json:"version"`
	Benchmark  string   `json:"benchmark"`
	Kernel     string   `json:"kernel"`
	Conclusion []string `json:"conclusion"`
}

func newSummary(benchmark string) Summary {
	return Summary{Version: 1, Benchmark: benchmark, Kernel: string(kernel.Running())}
}

// A Runner starts the children.
type Runner struct {
	ChildArgs []string                       // these and then a job make this program call Serve
	Progress  func(step string, percent int) // each step begins with 0
}

// A job is one measurement: of a Strategy, of a Method, or of Listeners.
type job struct {
	Strategy  string
	Ports     int
	Method    probe.Method
	Listeners bool
}

// A child prints messages of progress, and last the one with its result.
type message struct {
	Percent int
	Result  any `json:",omitempty"`
}

func (r Runner) run(ctx context.Context, step string, job job, result any) error {
	encoded, _ := json.Marshal(job)
	err := sandbox.Follow(sandbox.Command(ctx, append(r.ChildArgs, string(encoded))...), func(output *json.Decoder) error {
		r.Progress(step, 0)
		for output.More() {
			next := message{Result: result}
			if err := output.Decode(&next); err != nil {
				return err
			}
			r.Progress(step, next.Percent)
		}
		return nil
	})
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}

// Serve does a Runner's job. Outside a new namespace it refuses.
func Serve(encoded string, output io.Writer) error {
	var job job
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return fmt.Errorf("reading the job: %w", err)
	}
	box, err := sandbox.Enter()
	if err != nil {
		return err
	}
	ports := rangeOf(job.Ports)
	if err := errors.Join(
		box.Sysctl(kernel.PortRange, fmt.Sprint(ports.Low, ports.High)),
		box.Sysctl(kernel.TWReuse, "0"), // by default loopback reuses TIME_WAIT, and a real network doesn't
	); err != nil {
		return err
	}
	encoder, reported := json.NewEncoder(output), 0
	progress := func(done, total int) {
		if percent := 100 * done / total; percent > reported {
			reported = percent
			encoder.Encode(message{Percent: percent})
		}
	}
	var result any
	switch {
	case job.Listeners:
		result, err = timeHandshakes(progress)
	case job.Method != "":
		result, err = timeProbes(job.Method, progress)
	default:
		result, err = fill(job.Strategy, ports, progress)
	}
	if err != nil {
		return err
	}
	return encoder.Encode(message{Percent: 100, Result: result})
}
