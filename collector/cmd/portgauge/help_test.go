package main

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func printedBy(t *testing.T, args ...string) string {
	var output bytes.Buffer
	root := newRootCommand()
	root.SetOut(&output)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Errorf("%v: %v", args, err)
	}
	return output.String()
}

func TestEveryCommandHasAVersionAndExamplesThatParse(t *testing.T) {
	invocation := regexp.MustCompile(`(?m)(?:^|\s)portgauge ([^#|>\n]*)`)
	eachCommand(newRootCommand(), func(cmd *cobra.Command) {
		path := strings.Fields(cmd.CommandPath())[1:]
		if got := printedBy(t, append(path, "--version")...); got != "portgauge version dev\n" {
			t.Errorf("%v --version printed %q", path, got)
		}
		_, help, _ := strings.Cut(printedBy(t, append(path, "--help")...), "\nExamples:\n")
		examples := invocation.FindAllStringSubmatch(cmd.Example, -1)
		if len(examples) == 0 || !strings.HasPrefix(help, cmd.Example) {
			t.Errorf("%v --help shows no example", path)
		}
		for _, example := range examples {
			found, flags, err := newRootCommand().Find(strings.Fields(example[1]))
			if err == nil {
				err = found.ParseFlags(flags)
			}
			if err != nil {
				t.Errorf("%q: %v", example[0], err)
			}
		}
	})
}

func TestCompletionOffersChoicesAndFilesOnlyForFiles(t *testing.T) {
	// The last line is cobra's directive: 4 for no files, 0 for files.
	for typed, want := range map[string]string{
		"probe --method": "reset\nclose\nsyn\n:4\n", "run --namespaces": "own\nall\n:4\n", "check": ":4\n", "run --token-file": ":0\n",
	} {
		if got := printedBy(t, strings.Split("__complete "+typed+" ", " ")...); got != want {
			t.Errorf("after %q it offers %q", typed, got)
		}
	}
}

func TestADurationWithoutAUnitGetsAnExample(t *testing.T) {
	root := newRootCommand()
	root.SetArgs([]string{"check", "--watch", "30"})
	if err := root.Execute(); err == nil || !strings.Contains(err.Error(), "30s or 2m") {
		t.Fatalf("got %v", err)
	}
}
