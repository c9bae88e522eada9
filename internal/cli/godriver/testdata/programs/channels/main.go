// A channel that is only made folds. Start-up copies one that the program can drop to the heap.
package main

import (
	"fmt"
	"runtime"
	"time"
	"weak"
)

type worker struct {
	jobs    chan *[64]int
	results chan<- string
}

var (
	done    = make(chan struct{})
	tokens  = make(chan struct{}, 2)
	results = make(chan string, 3)
	pool    = worker{make(chan *[64]int, 4), results}
	dropped = make(chan *[64]int, 1)
	byChan  = map[any]int{done: 1, tokens: 2}
)

func main() {
	for i := range 4 {
		pool.jobs <- &[64]int{i}
	}
	close(pool.jobs)
	held := new([64]int)
	watched := weak.Make(held)
	dropped <- held
	dropped = nil
	go func() {
		for job := range pool.jobs {
			pool.results <- fmt.Sprint("job ", job[0])
			runtime.GC()
		}
		close(done)
	}()
	for range 4 {
		runtime.GC()
		select {
		case text := <-results:
			fmt.Println(text)
		case <-time.After(time.Minute):
		}
	}
	<-done
	tokens <- struct{}{}
	fmt.Println(len(tokens), cap(tokens), cap(done), byChan[tokens], watched.Value() == nil)
}
