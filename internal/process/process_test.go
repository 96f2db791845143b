package process

import "testing"

func TestThreads(t *testing.T) {
	for _, c := range []struct{ crowd, cores, want int }{
		{0, 8, 8}, {1, 8, 8}, {2, 8, 8}, {3, 2, 2}, {4, 2, 1}, {4, 16, 8}, {5, 8, 4}, {200, 2, 1},
	} {
		if got := (Process{Crowd: c.crowd}).Threads(c.cores); got != c.want {
			t.Errorf("%d control planes on %d cores get %d threads, want %d", c.crowd, c.cores, got, c.want)
		}
	}
}
