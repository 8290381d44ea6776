// Command costbench measures a look at the pools, beside node_exporter's tcpstat collector, or at NAT, beside conntrack -L.
// Usage, as root: costbench PORTGAUGE [nat].
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"syscall"

	"portgauge/collector/internal/human"
	"portgauge/collector/internal/sandbox"
)

func main() {
	log.SetFlags(0)
	switch os.Args[1] {
	case "hold":
		hold(os.Args[2:])
	case "inside":
		isolate()
		if len(os.Args) > 3 {
			compareNAT(os.Args[2])
		} else {
			compare(os.Args[2])
		}
	default:
		if os.Geteuid() != 0 {
			log.Fatal("measuring a look needs root, for eBPF")
		}
		child := sandbox.Command(context.Background(), append([]string{"inside"}, os.Args[1:]...)...)
		// With processes of its own it finds no other namespaces, and its holders end with it.
		child.SysProcAttr.Cloneflags |= syscall.CLONE_NEWPID | syscall.CLONE_NEWNS
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		must(child.Run())
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func isolate() {
	_, err := sandbox.Enter()
	must(err)
	must(sandbox.HideHost())
}

func compare(portgauge string) {
	fmt.Println("A look at the pools: CPU ms, median of 5; peak resident MiB")
	fmt.Printf("%-38s %7s %7s %5s %7s | %13s %5s %6s\n", "", "look", "check", "MiB", "daemon", "node_exporter", "MiB", "ratio")
	row := func(name string, withPeer bool) (summary string, look float64) {
		look, daemonShare := measureLook()
		check, mebibytes := measureCheck(portgauge)
		fmt.Printf("%-38s %7.0f %7.0f %5.0f %6.2f%% |", name, look, check, mebibytes, daemonShare*100)
		if withPeer {
			scrape, peerMebibytes := measurePeer()
			fmt.Printf(" %13.0f %5.0f %6.2f", scrape, peerMebibytes, look/scrape)
			summary = fmt.Sprintf("a look takes %.2f of node_exporter's CPU (target: at most 0.35), and a whole check %.2f, in %.0f MiB (target: at most 25)",
				look/scrape, check/scrape, mebibytes)
		}
		fmt.Println()
		return summary, look
	}

	var held holders
	summaries, looks := map[int]string{}, map[int]float64{}
	for _, sockets := range []int{10_000, 100_000, 500_000} {
		held.growTo(sockets, oneDestination)
		summaries[sockets], looks[sockets] = row(human.Number(sockets)+" sockets", true)
	}
	held.release()
	held.growTo(100_000, distinctDestinations)
	row("100,000 sockets, 50,000 destinations", true)
	held.release()
	held.addNamespaces(200, 20)
	row("200 quiet namespaces", false)
	held.addNamespaces(20, 1000)
	row("the same, and 20 of 1,000 sockets", false)
	held.release()
	fmt.Println("At 100,000 sockets,", summaries[100_000])
	fmt.Printf("Five times the sockets take %.1f times the CPU (target: at most 5.5)\n", looks[500_000]/looks[100_000])
}
