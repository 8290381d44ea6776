package human

import (
	"errors"
	"strconv"
	"strings"
)

// A Whole is a flag's whole number. Unlike pflag's, it doesn't take 064 for octal.
type Whole int

// Set parses a flag's value.
func (w *Whole) Set(text string) error {
	text = strings.TrimSpace(text)
	n, err := strconv.ParseInt(text, 10, 0)
	if err != nil {
		n, err = strconv.ParseInt(text, 0, 0) // such as 0x40
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return errors.New("the number is too large")
	case err != nil:
		return errors.New("write a whole number with no separator or unit, such as 1024")
	}
	*w = Whole(n)
	return nil
}

func (w *Whole) String() string { return strconv.Itoa(int(*w)) }

// Type is the value's name in --help.
func (*Whole) Type() string { return "int" }
