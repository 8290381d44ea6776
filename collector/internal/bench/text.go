package bench

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"portgauge/collector/internal/bench/plot"
	"portgauge/collector/internal/human"
)

// page lays out a table, its first column to the left and the others to the right, and then paragraphs.
func page(title string, rows [][]string, paragraphs []string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	text.WriteString(wrap(title) + "\n\n")
	for _, row := range rows {
		fmt.Fprintf(&text, "%-*s", widths[0], row[0])
		for column, cell := range row[1:] {
			fmt.Fprintf(&text, "  %*s", widths[column+1], cell)
		}
		text.WriteString("\n")
	}
	for _, paragraph := range paragraphs {
		text.WriteString("\n" + wrap(paragraph) + "\n")
	}
	return text.String()
}

func wrap(paragraph string) string { return strings.Join(human.Wrap(paragraph, 80), "\n") }

func countAxis(label string) plot.Axis {
	return plot.Axis{Label: label, Format: func(v float64) string { return human.Number(int(v)) }}
}

func timeAxis(label string) plot.Axis {
	return plot.Axis{Label: label, Log: true, Format: func(ns float64) string { return human.Duration(time.Duration(ns)) }}
}
