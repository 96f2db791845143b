package bounded

import (
	"strconv"
	"testing"
)

func TestSeenKnowsEveryNameAndFewOthers(t *testing.T) {
	const names = 10_000
	var s Seen
	if s.MayHave("a") {
		t.Error("an empty set has a name")
	}
	for i := range names {
		s.Add(strconv.Itoa(i))
	}
	mistaken := 0
	for i := range names {
		if !s.MayHave(strconv.Itoa(i)) {
			t.Fatalf("%d is forgotten", i)
		}
		if s.MayHave(strconv.Itoa(names + i)) {
			mistaken++
		}
	}
	if mistaken > names/10 { // about one in a hundred is expected
		t.Errorf("%d of %d new names are taken for known ones", mistaken, names)
	}
}
