package spool

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"portgauge/collector/internal/nstest"
)

func open(t testing.TB, dir string) (*Spool, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	s, err := Open(dir, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, &log
}

func add(s *Spool, numbers ...int) {
	for _, n := range numbers {
		s.Add([]byte(strconv.Itoa(n)))
	}
}

func contents(s *Spool) string {
	var texts []string
	for _, item := range s.Newest(1000, 1<<30) {
		texts = append(texts, string(item.JSON))
	}
	return strings.Join(texts, " ")
}

func expect(t *testing.T, s *Spool, want string, reason Reason, count uint64) {
	t.Helper()
	got := contents(s)
	if _, dropped := s.Counts(); got != want || dropped[reason] != count {
		t.Fatalf("holds %q and dropped %v; want %q and %d %s", got, dropped, want, count, reason)
	}
}

func files(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, formatPath, "*"))
	return paths
}

// noise is a JSON string that gzip can only halve.
func noise(size int) []byte {
	raw := make([]byte, size/2)
	rand.NewChaCha8([32]byte{}).Read(raw)
	return []byte(`"` + hex.EncodeToString(raw) + `"`)
}

func TestTheNewestComeFirstWithinBothLimits(t *testing.T) {
	s, _ := open(t, t.TempDir())
	add(s, 100, 200, 300)
	for _, c := range []struct{ count, bytes, want int }{{2, 100, 2}, {9, 6, 2}, {9, 1, 1}, {9, 9, 3}} {
		if items := s.Newest(c.count, c.bytes); len(items) != c.want || string(items[0].JSON) != "300" {
			t.Errorf("Newest(%d, %d) gave %v", c.count, c.bytes, items)
		}
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	s, _ := open(t, dir)
	add(s, 3)
	expect(t, s, `3 {"version":1,"seq":2} {"version":1,"seq":1}`, Damaged, 0)
}

func TestTheOldestMakeRoomAndAFileCostsABlock(t *testing.T) {
	dir := t.TempDir()
	s, log := open(t, dir)
	s.maxBytes = 3 * blockBytes
	add(s, 1, 2, 3, 4, 5)
	expect(t, s, "5 4 3", Overflow, 2)
	if len(files(dir)) != 3 || strings.Count(log.String(), "\n") != 1 {
		t.Fatal(files(dir), log)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	s, _ := open(t, "")
	large := noise(250_000)
	for range 70 {
		s.Add(large)
	}
	waiting, dropped := s.Counts()
	if want := maxMemoryBytes / len(pack(large)); waiting != want || int(dropped[Overflow]) != 70-want || want >= 70 {
		t.Fatalf("%d wait, and it dropped %v", waiting, dropped)
	}
}

func TestDamagedFilesAreCountedAndOthersAreLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s, _ := open(t, dir)
	add(s, 1, 2, 3, 4, 5, 6)
	s.Close()
	paths := files(dir)
	os.Truncate(paths[1], 0)
	os.Truncate(paths[2], int64(len(pack([]byte("3")))-1))
	os.WriteFile(paths[3], pack([]byte(`{"torn`)), 0o600)
	os.WriteFile(paths[4], pack(noise(MaxReportBytes)), 0o600)
	foreign := []string{filepath.Join(dir, formatPath, "notes.txt"), filepath.Join(dir, "spool", "v2")}
	for _, path := range foreign {
		os.WriteFile(path, nil, 0o600)
	}
	s, _ = open(t, dir)
	expect(t, s, "6 1", Damaged, 4)
	for _, path := range foreign {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
}

func TestReportsOutlastALackOfOpenFiles(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) { // for a process of its own
		dir := ns.TempDir()
		s, log := open(ns, dir)
		add(s, 1, 2, 3)
		var usual unix.Rlimit
		ns.Check(unix.Getrlimit(unix.RLIMIT_NOFILE, &usual))
		withNoFiles := func(work func()) {
			ns.Check(unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: usual.Max}))
			defer unix.Setrlimit(unix.RLIMIT_NOFILE, &usual)
			work()
		}
		withNoFiles(func() {
			expect(ns.T, s, "3", Damaged, 0)
			add(s, 4)
			expect(ns.T, s, "4", Damaged, 0)
		})
		expect(ns.T, s, "4 3 2 1", Damaged, 0)
		if s.Close() != 0 || strings.Count(log.String(), "can't read") != 1 {
			ns.Fatal(log)
		}

		withNoFiles(func() {
			s, _ = open(ns, dir)
			add(s, 5)
		})
		add(s, 6)
		expect(ns.T, s, "6 5 4 3 2 1", Damaged, 0)
	})
}

func TestAFileThatFailsWhileBeingReadIsKeptAndOneThatIsGoneIsCounted(t *testing.T) {
	dir := t.TempDir()
	s, _ := open(t, dir)
	add(s, 1, 2, 3, 4)
	paths, aside := files(dir), filepath.Join(dir, "aside")
	// A folder opens, and then fails to be read, as a file on a failing disk does.
	if err := errors.Join(os.Rename(paths[1], aside), os.Mkdir(paths[1], 0o700), os.Remove(paths[2])); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "4 1", Damaged, 1)
	if err := errors.Join(os.Remove(paths[1]), os.Rename(aside, paths[1])); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "4 2 1", Damaged, 1)
}

func TestTwoCollectorsCannotShareAFolder(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(dir, slog.Default()); !errors.Is(err, errInUse) || !strings.Contains(err.Error(), dir) {
		t.Fatal(err)
	}
}

func TestAFolderThatComesLateIsJoined(t *testing.T) {
	earlier, dir := t.TempDir(), filepath.Join(t.TempDir(), "state")
	s, _ := open(t, earlier)
	add(s, 1, 2)
	s.Close()
	os.WriteFile(dir, nil, 0o600)
	s, _ = open(t, dir)
	add(s, 3)
	inFlight := s.Newest(1, 100)[0]
	os.Remove(dir)
	os.Rename(earlier, dir)
	add(s, 4)
	s.Settle(inFlight, false)
	expect(t, s, "4 2 1", Damaged, 0)
}

func TestAFullDiskLosesNothing(t *testing.T) {
	nstest.Run(t, func(ns *nstest.Namespace) {
		dir := ns.TempDir()
		ns.PrivateMounts()
		ns.Check(unix.Mount("tmpfs", dir, "tmpfs", 0, "size=64k"))
		defer unix.Unmount(dir, unix.MNT_DETACH)

		s, log := open(ns, dir)
		add(s, 1)
		filler := filepath.Join(dir, "filler")
		if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
			ns.Fatal(err)
		}
		add(s, 2, 3)
		expect(ns.T, s, "3 2 1", Overflow, 0)
		if len(files(dir)) != 1 || strings.Count(log.String(), "no space left") != 1 {
			ns.Fatal(files(dir), log)
		}

		os.Remove(filler)
		add(s, 4)
		if len(files(dir)) != 4 || s.Close() != 0 {
			ns.Fatal(files(dir))
		}
		s, _ = open(ns, dir)
		expect(ns.T, s, "4 3 2 1", Damaged, 0)
	})
}

func TestKillingTheWriterLosesNothingThatItHadAdded(t *testing.T) {
	const variable = "SPOOL_TEST_WRITER"
	if dir := os.Getenv(variable); dir != "" {
		s, _ := open(t, dir)
		for range 900 {
			add(s, 7)
			fmt.Print(".")
		}
		return
	}
	for round := 1; round <= 10; round++ {
		dir := t.TempDir()
		writer := exec.Command(os.Args[0], "-test.run", t.Name())
		writer.Env = append(os.Environ(), variable+"="+dir)
		output, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		first := make([]byte, 3*round)
		io.ReadFull(output, first)
		writer.Process.Kill()
		rest, _ := io.ReadAll(output)
		writer.Wait()
		added := bytes.Count(slices.Concat(first, rest), []byte("."))

		s, _ := open(t, dir)
		kept := len(s.Newest(1000, 1<<20))
		if _, dropped := s.Counts(); added < len(first) || kept < added || kept > added+1 || dropped[Damaged] != 0 {
			t.Fatalf("added %d, kept %d, dropped %v", added, kept, dropped)
		}
	}
}

func TestItAgreesWithAListThroughRestarts(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 9))
	dir := t.TempDir()
	s, _ := open(t, dir)
	var model []string
	for step := range 400 {
		switch choice := random.IntN(10); {
		case choice < 5:
			add(s, step)
			model = slices.Insert(model, 0, strconv.Itoa(step))
		case choice < 9 && len(model) > 0:
			i := random.IntN(len(model))
			s.Settle(s.Newest(i+1, 1<<20)[i], false)
			model = slices.Delete(model, i, i+1)
		default:
			s.Close()
			s, _ = open(t, dir)
		}
		expect(t, s, strings.Join(model, " "), Damaged, 0)
	}
}

// FuzzSpool plants one file among good ones.
func FuzzSpool(f *testing.F) {
	name := (&entry{order: 7, added: time.Unix(1<<40, 0)}).name()
	f.Add(name, []byte(`{"seq":1}`), true)
	f.Add(name, pack([]byte("[]"))[:12], false)
	f.Add("0000000000000001-99999999999.json.gz", []byte("5"), true)
	f.Add("9000000000000000-99999999999.json.gz", []byte("5"), true)
	f.Add("18446744073709551615--1.json.gz", []byte("1,2"), true)
	f.Add(draftName, []byte{}, false)
	f.Fuzz(func(t *testing.T, name string, content []byte, packed bool) {
		dir := t.TempDir()
		s, _ := open(t, dir)
		s.Add([]byte(`"before"`))
		s.Close()
		if packed {
			content = pack(content)
		}
		if file, err := os.OpenFile(filepath.Join(dir, formatPath, filepath.Base(name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			file.Write(content)
			file.Close()
		}
		s, _ = open(t, dir)
		s.Add([]byte(`"after"`))
		s.Close()

		s, _ = open(t, dir)
		if got := contents(s); !strings.HasPrefix(got, `"after"`) || !strings.Contains(got, `"before"`) {
			t.Fatalf("holds %q", got)
		}
		for _, item := range s.Newest(10, 1<<30) {
			if !json.Valid(item.JSON) {
				t.Fatalf("gave %q", item.JSON)
			}
			s.Settle(item, false)
		}
		expect(t, s, "", Refused, 0)
	})
}
