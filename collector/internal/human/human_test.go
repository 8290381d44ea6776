package human

import (
	"slices"
	"testing"
	"time"
)

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 ns", 999: "999 ns", 17_240: "17.2 µs", 999_600: "1 ms", 1_764_000: "1.76 ms", 77e9: "77 s", time.Hour: "3600 s",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%d) = %q, want %q", d, got, want)
		}
	}
}

func TestWrapKeepsANumberWithItsUnit(t *testing.T) {
	got := Wrap("it took 17.2 µs, on averyverylongword it is", 14)
	if want := []string{"it took", "17.2 µs, on", "averyverylongword", "it is"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWholeNumberIsDecimalOrRefused(t *testing.T) {
	for text, want := range map[string]Whole{"64": 64, "064": 64, " 089": 89, "0x40": 64, "1,024": 0, "64k": 0, "": 0} {
		var got Whole
		if err := got.Set(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
}
