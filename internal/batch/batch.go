// Package batch sorts things into groups, in an order that is the same in each run.
package batch

// By gives the items of each key, in the order in which the keys come.
func By[T any, K comparable](items []T, keyOf func(T) K) (batches [][]T) {
	places := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, isKnown := places[key]; !isKnown {
			places[key] = len(batches)
			batches = append(batches, nil)
		}
		batches[places[key]] = append(batches[places[key]], item)
	}
	return batches
}
