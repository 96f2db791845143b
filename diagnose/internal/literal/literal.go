// Package literal finds many fixed strings in one pass.
//
// A literal of 15 bytes covers a whole aligned 8-byte word wherever it lies.
// So the search hashes one word in every eight bytes into a small table, and
// compares text only on a hit. Literals of 7 to 14 bytes get the same with
// 4-byte words, and shorter ones a search each.
package literal

import (
	"encoding/binary"
	"math"
	"strings"
	"unsafe"
)

const (
	// The shortest literals that are sure to cover an aligned word of 8 bytes, and of 4.
	minWide, minNarrow = 15, 7

	filterBits = 18
	chainBits  = 13
	countBits  = 17
	checkSize  = 4
	multiplier = 0x9E3779B97F4A7C15
)

// Literal is a string to find. Several may share an ID.
type Literal struct {
	Text string
	ID   int
}

// Hit says that the literal with this ID starts at byte At.
type Hit struct{ ID, At int }

// Set is a group of literals, none with a line break. It is safe for concurrent use.
type Set struct {
	wide, narrow *table
	short        []Literal
}

// table holds words of one width. It has no pointer for each word, so it is quick to build.
type table struct {
	// filter has a bit for each hash. It is sparse, and fits in a core's first cache.
	filter [1 << filterBits / 64]uint64
	// chains has the number of the first word with each hash, counted from 1.
	chains   [1 << chainBits]int32
	words    []word
	literals []Literal
}

// word is the part of a literal that starts at offset.
type word struct {
	value                 uint64
	literal, offset, next int32
	// check is the literal's bytes at checkAt, at its other end, which rule out most texts that have only the word.
	check   uint32
	checkAt int32
}

// NewSet prepares a search for the literals.
func NewSet(literals []Literal) *Set {
	s := &Set{}
	var wide, narrow []Literal
	for _, l := range literals {
		switch {
		case len(l.Text) >= minWide:
			wide = append(wide, l)
		case len(l.Text) >= minNarrow:
			narrow = append(narrow, l)
		case l.Text != "":
			s.short = append(s.short, l)
		}
	}
	s.wide, s.narrow = newTable(wide, 8), newTable(narrow, 4)
	return s
}

// newTable takes one word of each literal for each way that it can lie across word boundaries.
func newTable(literals []Literal, width int) *table {
	if len(literals) == 0 {
		return nil
	}
	counts := countWords(literals, width)
	t := &table{literals: literals, words: make([]word, 0, len(literals)*width)}
	for i, l := range literals {
		for shift := range width {
			offset := counts.rarest(l.Text, shift, width)
			w := word{value: wordAt(l.Text, offset, width), literal: int32(i), offset: int32(offset)}
			if offset < checkSize {
				w.checkAt = int32(len(l.Text) - checkSize)
			}
			w.check = uint32(wordAt(l.Text, int(w.checkAt), checkSize))
			t.add(w)
		}
	}
	return t
}

// wordAt reads 4 or 8 bytes as a number.
func wordAt(text string, at, width int) uint64 {
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	if width == 4 {
		return uint64(binary.LittleEndian.Uint32(data[at:]))
	}
	return binary.LittleEndian.Uint64(data[at:])
}

func (t *table) add(w word) {
	bit := hash(w.value, filterBits)
	t.filter[bit/64] |= 1 << (bit % 64)
	first := &t.chains[hash(w.value, chainBits)]
	w.next = *first
	t.words = append(t.words, w)
	*first = int32(len(t.words))
}

// wordCounts says, by its hash, how often a word occurs in the literals. They are pieces of logs, so it stands in
// for how often the word occurs there.
type wordCounts [1 << countBits]uint8

func countWords(literals []Literal, width int) *wordCounts {
	counts := &wordCounts{}
	for _, l := range literals {
		for at := 0; at+width <= len(l.Text); at++ {
			count := &counts[hash(wordAt(l.Text, at, width), countBits)]
			*count = min(*count, math.MaxUint8-1) + 1
		}
	}
	return counts
}

// rarest guesses which of the words at shift, shift+width and so on occurs least in logs. Of two that are as
// frequent in the literals, one that spans several words of text is rarer than one inside "container".
func (c *wordCounts) rarest(text string, shift, width int) (offset int) {
	best := math.MaxInt
	for at := shift; at+width <= len(text); at += width {
		score := int(c[hash(wordAt(text, at, width), countBits)])
		for i := at + 1; i < at+width-1; i++ {
			if text[i] == ' ' {
				score--
			}
		}
		if score < best {
			offset, best = at, score
		}
	}
	return offset
}

func hash(value uint64, bits int) uint64 { return value * multiplier >> (64 - bits) }

func (t *table) mayHave(value uint64) bool {
	bit := hash(value, filterBits)
	return t.filter[bit/64]&(1<<(bit%64)) != 0
}

// Find appends every occurrence in text to hits, in no particular order.
func (s *Set) Find(hits []Hit, text string) []Hit {
	// A read-only view, for loads that the compiler makes in one instruction.
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	if s.wide != nil {
		hits = s.wide.findWide(hits, text, data)
	}
	if s.narrow != nil {
		hits = s.narrow.findNarrow(hits, text, data)
	}
	for _, l := range s.short {
		for at := 0; ; at++ {
			i := strings.Index(text[at:], l.Text)
			if i < 0 {
				break
			}
			at += i
			hits = append(hits, Hit{l.ID, at})
		}
	}
	return hits
}

func (t *table) findWide(hits []Hit, text string, data []byte) []Hit {
	for at := 0; ; at += 8 {
		at += t.skip(data[at:])
		if at+8 > len(data) {
			return hits
		}
		value := binary.LittleEndian.Uint64(data[at:])
		if t.mayHave(value) {
			hits = t.compare(hits, value, text, at)
		}
	}
}

// skip returns the offset of the first word that is in the table, or of the
// last few words. It calls nothing, so that its state stays in registers.
//
//go:noinline
func (t *table) skip(data []byte) int {
	at := 0
	for ; at+32 <= len(data); at += 32 {
		chunk := (*[32]byte)(data[at : at+32])
		switch {
		case t.mayHave(binary.LittleEndian.Uint64(chunk[0:])):
			return at
		case t.mayHave(binary.LittleEndian.Uint64(chunk[8:])):
			return at + 8
		case t.mayHave(binary.LittleEndian.Uint64(chunk[16:])):
			return at + 16
		case t.mayHave(binary.LittleEndian.Uint64(chunk[24:])):
			return at + 24
		}
	}
	return at
}

func (t *table) findNarrow(hits []Hit, text string, data []byte) []Hit {
	for at := 0; at+4 <= len(data); at += 4 {
		value := uint64(binary.LittleEndian.Uint32(data[at:]))
		if t.mayHave(value) {
			hits = t.compare(hits, value, text, at)
		}
	}
	return hits
}

func (t *table) compare(hits []Hit, value uint64, text string, at int) []Hit {
	for n := t.chains[hash(value, chainBits)]; n != 0; n = t.words[n-1].next {
		w := &t.words[n-1]
		start := at - int(w.offset)
		checkAt := start + int(w.checkAt)
		if w.value != value || start < 0 || checkAt+checkSize > len(text) {
			continue
		}
		mayMatch := uint32(wordAt(text, checkAt, checkSize)) == w.check
		if mayMatch && strings.HasPrefix(text[start:], t.literals[w.literal].Text) {
			hits = append(hits, Hit{t.literals[w.literal].ID, start})
		}
	}
	return hits
}
