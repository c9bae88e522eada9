package gopass_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/globalopt/globalopt/gopass"
)

func ExampleAnalyze() {
	list, err := gopass.Analyze(context.Background(), gopass.Options{}, "./testdata/tables")
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range list {
		if in.Kept == nil {
			fmt.Println(in.Name, "folds")
		} else {
			fmt.Println(in.Name, "is kept:", in.Kept)
		}
	}
	// Output:
	// Squares folds
	// Ready is kept: concurrency: uses a channel
	// Cubes folds
	// init is kept: external-call: println
}

func ExampleCommand() {
	cmd, err := gopass.Command(context.Background(), "globalopt", gopass.Options{}, "build", "-o", "app", ".")
	if err != nil {
		log.Fatal(err)
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
}
