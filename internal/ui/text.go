package ui

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Style colours text when it is true and leaves it alone when it is false.
type Style bool

func (s Style) paint(code, text string) string {
	if !s {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold marks a heading or a command to type.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Dim marks detail.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Red marks an error.
func (s Style) Red(text string) string { return s.paint("31", text) }

// Green marks success.
func (s Style) Green(text string) string { return s.paint("32", text) }

// Yellow marks a warning.
func (s Style) Yellow(text string) string { return s.paint("33", text) }

// Cyan marks a label, such as a host or a file.
func (s Style) Cyan(text string) string { return s.paint("36", text) }

// Escape spells out the control characters in one line of foreign text, tabs
// aside, so that it cannot drive a terminal.
func Escape(line string) string {
	line = strings.ToValidUTF8(line, "\uFFFD")
	if !strings.ContainsFunc(line, drivesTerminal) {
		return line
	}
	var b strings.Builder
	for _, r := range line {
		if drivesTerminal(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// EscapeLines is Escape for text whose line breaks are meant.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

func drivesTerminal(r rune) bool {
	return r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Closest returns the choice that word most likely meant, or "" if none is near.
func Closest(word string, choices []string) string {
	best, limit := "", max(2, len(word)/3)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < limit {
			best, limit = choice, d
		}
	}
	return best
}

// Suggest ends an error about word: with the choice that it most likely meant,
// or else with all the choices.
func Suggest(word string, choices []string) string {
	if best := Closest(word, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose one of " + strings.Join(choices, ", ")
}

// Count gives "1 node" or "3 nodes", for nouns whose plural adds an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string { return UpTo(6, names) }

// UpTo is Some with a number of the caller's choice.
func UpTo(shown int, names []string) string {
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
