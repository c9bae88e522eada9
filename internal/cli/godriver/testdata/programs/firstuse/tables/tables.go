// Package tables has first uses that the compiler may inline into another package.
package tables

import "sync"

var (
	cubesOnce, oddOnce sync.Once
	// Cubes and Odd are set on first use.
	Cubes []int
	Odd   [999]bool
)

// NeedCubes sets Cubes.
func NeedCubes() {
	cubesOnce.Do(func() { // first use: copied
		for i := range 999 {
			Cubes = append(Cubes, i*i*i)
		}
	})
}

// NeedOdd sets Odd.
func NeedOdd() { oddOnce.Do(findOdd) } // first use: copied

func findOdd() {
	for i := range Odd {
		Odd[i] = i%2 == 1
	}
}
