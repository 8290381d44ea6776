package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"portgauge/collector/internal/settings"
)

const (
	settingsFlag      = "settings"
	tokenFileVariable = "PORTGAUGE_TOKEN_FILE"
)

// applySettings gives the flags and variables that are still unset their values from a file.
func applySettings(path string, flags *pflag.FlagSet) error {
	if path == "" {
		return nil
	}
	known := []string{settings.TokenVariable, "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"}
	flagOf := map[string]*pflag.Flag{}
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != settingsFlag && isSetting(flag) {
			known = append(known, variableOf(flag))
			flagOf[variableOf(flag)] = flag
		}
	})
	found, err := settings.Read(path, known)
	if err != nil {
		return fmt.Errorf("--settings: %w", err)
	}
	// A token and a token file are one setting: the environment comes first, and then the later line.
	token := found[settings.TokenVariable]
	if os.Getenv(settings.TokenVariable) != "" || token.Value != "" && token.Line > found[tokenFileVariable].Line {
		delete(found, tokenFileVariable)
	}
	for name, setting := range found {
		if flag := flagOf[name]; flag != nil {
			err = setUnlessGiven(flags, flag, setting.Value)
		} else if os.Getenv(name) == "" && os.Getenv(strings.ToLower(name)) == "" {
			err = os.Setenv(name, setting.Value)
		}
		if err != nil {
			return fmt.Errorf("--settings: %s, line %d: %w", path, setting.Line, err)
		}
	}
	return nil
}
