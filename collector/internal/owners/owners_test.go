package owners

import (
	"fmt"
	"os"
	"testing"
)

func TestProgramsAreRecognised(t *testing.T) {
	for name, want := range map[string]Program{"nginx": Nginx, "python3.11": Python, "gunicorn": Python, "node": Node, "nodemon": "", "": ""} {
		if got := recognise(name, ""); got != want {
			t.Errorf("%q: got %q", name, got)
		}
	}
	if got := Describe(os.Getpid()).Program; got != Go {
		t.Errorf("this test is %q", got)
	}
	if got := recognise("sh", "/bin/sh"); got != "" {
		t.Errorf("the shell is %q", got)
	}
}

func TestAProcessCalledMainThreadGoesByItsExecutable(t *testing.T) {
	if err := os.WriteFile("/proc/self/comm", []byte("MainThread"), 0); err != nil {
		t.Fatal(err)
	}
	if got := Describe(os.Getpid()).Name; got != "owners.test" {
		t.Errorf("got %q", got)
	}
}

func TestAProcessThatIsGoneKeepsItsNameAndUnit(t *testing.T) {
	const neverAProcess = 1 << 30
	if got := Recall("java", neverAProcess, "/system.slice/batch.service"); got.Name != "java" || got.Unit != "batch.service" || got.Program != Java {
		t.Errorf("got %+v", got)
	}
	if got := Recall("java", os.Getpid(), "/system.slice/batch.service"); got.Name != "java" {
		t.Errorf("another's id was taken for it: %+v", got)
	}
}

func FuzzLimits(f *testing.F) {
	f.Add("Limit  Soft Limit  Hard Limit\nMax open files            1024                 524288               files\n", uint16(1024), uint16(4096))
	f.Add("\nMax open files unlimited unlimited", uint16(0), uint16(1))
	f.Fuzz(func(t *testing.T, text string, soft, hard uint16) {
		numbersAfter(text, "Max open files") // must not panic
		limits := fmt.Sprintf("Limit\nMax open files  %d  %d  %s", soft, hard, text)
		if gotSoft, gotHard := numbersAfter(limits, "Max open files"); gotSoft != int(soft) || gotHard != int(hard) {
			t.Fatalf("got %d and %d from %q", gotSoft, gotHard, limits)
		}
	})
}
