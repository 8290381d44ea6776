// Package human writes figures and untrusted names for people.
package human

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Number groups the digits of a count: 28,232.
func Number[T int | uint64](n T) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count gives "1 port" or "2 ports".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Wait gives a time to come no more exactly than a forecast knows it.
func Wait(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", math.Ceil(d.Seconds()))
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

// Duration gives a measured time to three significant digits, such as "17.2 µs".
func Duration(d time.Duration) string {
	value := float64(d)
	for _, unit := range []string{"ns", "µs", "ms"} {
		if value < 999.5 {
			return fmt.Sprintf("%.3g %s", value, unit)
		}
		value /= 1000
	}
	if value < 999.5 {
		return fmt.Sprintf("%.3g s", value)
	}
	return fmt.Sprintf("%.0f s", value)
}

// A number stays with its unit.
var words = regexp.MustCompile(`\S+( [nµm]?s\b\S*)?`)

// Wrap breaks a text between words. A word that is wider than a line gets one to itself.
func Wrap(text string, width int) []string {
	var lines []string
	for _, word := range words.FindAllString(text, -1) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Clip keeps a text within a number of characters.
func Clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// Escape shows control characters, and others that a terminal would act on or hide, as Go would quote them.
func Escape(text string) string {
	var shown strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return shown.String()
}
