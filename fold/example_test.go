package fold_test

import (
	"fmt"

	"github.com/globalopt/globalopt/fold"
)

func ExampleInt_Add() {
	x := fold.NewInt(8, 100)
	fmt.Println(x.Add(x, fold.NUW))
	fmt.Println(x.Add(x, fold.NSW))
	// Output:
	// i8 -56 exact
	// i8 -56 poison
}

func ExampleFPU_Div() {
	one, _ := fold.X87.FromFloat64(1)
	three, _ := fold.X87.FromFloat64(3)
	fmt.Println(fold.X86.Div(one, three))

	zero := fold.Single.Zero()
	fmt.Println(fold.X86.Div(zero, zero))
	fmt.Println(fold.ARM.Div(zero, zero))
	// Output:
	// x86_fp80 0x3ffdaaaaaaaaaaaaaaab inexact
	// float 0xffc00000 invalid
	// float 0x7fc00000 invalid
}
