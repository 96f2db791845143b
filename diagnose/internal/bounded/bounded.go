// Package bounded keeps lists and sets from growing with the size of the input.
package bounded

import "slices"

// AppendLatest appends to a list of bounded length, dropping its oldest item if it is full.
func AppendLatest[T any](list []T, limit int, item T) []T {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
