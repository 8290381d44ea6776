package connects

import (
	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/ringbuf"
)

// Woken receives when a connect finds no port, unless that program's pool was already failing at the latest Drain.
// It does so once between two Drains.
func (w *Watcher) Woken() <-chan struct{} { return w.wakeups.woken }

type wakeups struct {
	reader *ringbuf.Reader
	woken  chan struct{}
}

func (w *wakeups) open(ring *ebpf.Map) (err error) {
	if w.reader, err = ringbuf.NewReader(ring); err != nil {
		return err
	}
	w.woken = make(chan struct{}, 1)
	go func() {
		for record := new(ringbuf.Record); w.reader.ReadInto(record) == nil; {
			select {
			case w.woken <- struct{}{}:
			default:
			}
		}
	}()
	return nil
}

// clear drops a wakeup that a Drain is about to answer.
func (w *wakeups) clear() {
	select {
	case <-w.woken:
	default:
	}
}

func (w *wakeups) close() {
	if w.reader != nil {
		w.reader.Close()
	}
}
