package pools

import "testing"

func TestRangesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"tcp/20000-20199":                   "tcp/20000-20199",
		" TCP / 20000 - 20199 , udp/10-20,": "tcp/20000-20199,udp/10-20",
		"udp/10-20,udp/10-20":               "udp/10-20",
		"20000-20199":                       "",
		"sctp/1-2":                          "",
		"tcp/9-1":                           "",
		"tcp/0-100":                         "",
		"tcp/80":                            "",
		"tcp/1-65536":                       "",
		"tcp/20000-20199 udp/20000-20199":   "",
	} {
		var ranges OwnRanges
		if err := ranges.Set(text); ranges.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q and %v", text, &ranges, err)
		}
	}
}
