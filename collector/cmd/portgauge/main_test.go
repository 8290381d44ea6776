package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAPanicIsNotTakenForCritical(t *testing.T) {
	var said strings.Builder
	broken := &cobra.Command{Run: func(*cobra.Command, []string) { panic("a bug") }}
	broken.SetArgs([]string{})
	broken.SetErr(&said)
	if status := execute(t.Context(), broken); status != exitUnknown || !strings.Contains(said.String(), "a bug") {
		t.Fatalf("status %d, after %q", status, said.String())
	}
}
