package bounded

import "hash/maphash"

const seenBits = 1 << 20

// Seen remembers names in a fixed amount of memory, at the price of sometimes taking a new name for a known one.
// Its zero value is empty.
type Seen struct {
	seed maphash.Seed
	bits []uint64
}

// Add remembers a name.
func (s *Seen) Add(name string) {
	if s.bits == nil {
		s.seed, s.bits = maphash.MakeSeed(), make([]uint64, seenBits/64)
	}
	bit := maphash.String(s.seed, name) % seenBits
	s.bits[bit/64] |= 1 << (bit % 64)
}

// MayHave is false only for a name that was never added.
func (s *Seen) MayHave(name string) bool {
	if s.bits == nil {
		return false
	}
	bit := maphash.String(s.seed, name) % seenBits
	return s.bits[bit/64]&(1<<(bit%64)) != 0
}
